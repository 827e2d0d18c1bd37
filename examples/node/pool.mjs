// A limit on concurrent calls to one model route, which reports its health without revealing the route.
import { createHash } from "node:crypto";

const SCHEMA = "a3s.code.execution-identity.v1";
const DOMAIN = "a3s.code.model-generation-pool.identity.v1";

function name(field, value) {
  // Not `trim()`, which removes U+FEFF and keeps U+0085.
  const trimmed = value.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, "");
  if (!trimmed || Buffer.byteLength(trimmed) > 256 || /[\p{Cc}\u2028\u2029]/u.test(trimmed)) {
    throw new RangeError(`${field} must be 1 to 256 bytes of printable text`);
  }
  return trimmed;
}

function origin(address) {
  // No message quotes the address, which may hold a secret.
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!["http:", "https:"].includes(url?.protocol)) throw new RangeError("base_url must be an http or https URL");
  if (url.username || url.password) throw new RangeError("base_url must not hold credentials");
  return url.origin;
}

export class Pool {
  #identity;
  #slots;
  #reserved = 0;

  constructor(route) {
    const canonical = JSON.stringify({
      account_id: route.account_id == null ? null : name("account_id", route.account_id),
      endpoint_origin: origin(route.base_url),
      model: name("model", route.model),
      provider: name("provider", route.provider),
    });
    const digest = createHash("sha256").update(`${DOMAIN}\0${canonical}`).digest("hex");
    this.#identity = { schema: SCHEMA, domain: DOMAIN, digest: `sha256:${digest}` };
    this.#slots = route.max_concurrency ?? 1;
    if (this.#slots < 1) throw new RangeError("max_concurrency must be at least 1");
  }

  reserve() {
    const free = this.#reserved < this.#slots;
    if (free) this.#reserved++;
    return free;
  }

  release() {
    if (!this.#reserved) throw new RangeError("no slot is reserved");
    this.#reserved--;
  }

  health() {
    return {
      pool: { identity: this.#identity, maxConcurrency: this.#slots },
      localMaxConcurrency: this.#slots,
      localReserved: this.#reserved,
      localAvailable: this.#slots - this.#reserved,
    };
  }
}
