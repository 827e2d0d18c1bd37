// Which files of a workspace may be sent to an embedding provider.
import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";

const words = (text) => new Set(text.split(/\s+/));

const MAX_FILE_BYTES = 524288;
const BARRED = words(`.a3s .aws .azure .claude .codex .docker .ds_store .git .gnupg .kube .next .ssh build coverage
  dist node_modules target`);
const BINARY = words(`7z a aac arrow avi avif avro bin bmp bz2 class dat db dll dmp doc docx duckdb dylib eot epub exe
  flac gif gz heic ico iso jar jpeg jpg lib m4a mkv mobi mov mp3 mp4 o obj odp ods odt ogg onnx orc pak parquet pdf png
  ppt pptx psd pt pth pyc pyd rar rlib safetensors so sqlite sqlite3 tar tflite tgz tif tiff ttf wasm wav webm webp
  woff woff2 xls xlsx xz zip zst`);
// Unlike the other lists, this one is case-sensitive in A3S.
const LANGUAGES = words(`bash c cc cjs cpp cs css cts cxx go h hcl hpp htm html java js json jsx kt kts md mdx mjs mts
  php py rb rs sass scss sh sql swift toml ts tsx xml yaml yml zsh`);
const TEXT = words("acl dockerignore example gitignore lock sample txt");
const TEXT_NAMES = words("dockerfile justfile license makefile notice");
const SECRET = words("env jks key keystore p12 pem pfx ppk");
const SECRET_NAMES = words(`.git-credentials .netrc .npmrc .pypirc auth.json credentials id_dsa id_ecdsa id_ed25519
  id_rsa service-account.json service_account.json`);

const extension = (name) => extname(name).slice(1);

function barredName(name) {
  const secret = /^(\.env|credentials\.|secrets\.)/.test(name) && !/\.(example|sample)$/.test(name);
  return secret || SECRET_NAMES.has(name) || SECRET.has(extension(name)) || BINARY.has(extension(name));
}

function barredContent(name, bytes) {
  if (!isUtf8(bytes) || bytes.includes(0)) return true;
  if (/-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{64}/.test(bytes.toString())) return true;
  const lower = name.toLowerCase();
  const known = LANGUAGES.has(extension(name)) || TEXT.has(extension(lower)) || TEXT_NAMES.has(lower);
  return !known && /[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/.test(bytes.toString("latin1", 0, 2048));
}

/** A glob as a regular expression. `any` is what `?` matches, and `*` repeats. */
export function glob(pattern, any) {
  const wildcards = { "**/": "(?:.*/)?", "**": ".*", "*": `${any}*`, "?": any };
  const source = pattern.replace(/\*\*\/?|\[[!^]?[^\]]+\]|\\?./gsu, (token) => {
    if (/^\[.+\]$/s.test(token)) return token.replace(/^\[!/, "[^");
    return wildcards[token] ?? token.replace(/^\\(?=.)/s, "").replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });
  return new RegExp(`^${source}$`, "s");
}

function ignoreRules(root, folder, name) {
  const file = join(root, folder, name);
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.flatMap((line) => {
    const [, negated, pattern, folderOnly] = /^(!?)(.*?)(\/?)$/s.exec(line.trimEnd());
    if (!pattern || line.startsWith("#")) return [];
    const regex = glob(pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`, "[^/]");
    const matches = (path, isFolder) => (isFolder || !folderOnly) && regex.test(path.slice(folder.length));
    return [{ matches, ignores: !negated }];
  });
}

/** The file's bytes, or null if it is barred or gone. No link is followed, since it may lead anywhere. */
export function read(root, path) {
  const name = path.split("/").at(-1);
  try {
    const stat = lstatSync(join(root, path));
    if (barredName(name.toLowerCase()) || !stat.isFile() || stat.nlink > 1 || stat.size > MAX_FILE_BYTES) return null;
    const bytes = readFileSync(join(root, path));
    return barredContent(name, bytes) ? null : bytes;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EACCES"].includes(error.code)) return null;
    throw error;
  }
}

/** Yields [path, bytes] for each admitted file, in a fixed order. */
export function* scan(root, folder = "", inherited = []) {
  const names = existsSync(join(root, ".git")) ? [".gitignore", ".ignore"] : [".ignore"];
  const rules = [...inherited, ...names.flatMap((name) => ignoreRules(root, folder, name))];
  const entries = readdirSync(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = folder + entry.name;
    if (BARRED.has(entry.name.toLowerCase())) continue;
    if (rules.findLast((rule) => rule.matches(path, entry.isDirectory()))?.ignores) continue;
    if (entry.isDirectory()) {
      yield* scan(root, `${path}/`, rules);
      continue;
    }
    const bytes = read(root, path);
    if (bytes) yield [path, bytes];
  }
}
