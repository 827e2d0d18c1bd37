// An adapter for the chunking, digest and pool suites.
//
// Usage: adapter [recursive|fixed|lines]
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
)

type request struct {
	ID     json.RawMessage
	Method string
	Params params
}

// params has the parameters of every method.
type params struct {
	Text          string
	Size, Overlap int
	Files         []File
	Handle        int
	Route         Route
}

type object = map[string]any

var errNoMethod = errors.New("no such method")

type adapter struct {
	strategy string
	pools    map[int]*Pool
}

func (a *adapter) call(method string, p params) (any, error) {
	switch method {
	case "initialize":
		return object{
			"protocolVersion": 1,
			"contracts":       []string{"chunking", "digest", "pool"},
			"capabilities":    object{"ranges": "a3s-" + a.strategy},
			"versions":        object{"go": runtime.Version()},
		}, nil
	case "reset":
		clear(a.pools)
		return nil, nil
	case "chunking.split":
		return Split(chunkers[a.strategy], p.Text, p.Size, p.Overlap)
	case "digest.digest":
		return Digest(p.Files), nil
	case "pool.open":
		pool, err := OpenPool(p.Route)
		a.pools[p.Handle] = pool
		return object{"reservable": true}, err
	case "pool.reserve":
		return a.pools[p.Handle].Reserve(), nil
	case "pool.release":
		return nil, a.pools[p.Handle].Release()
	case "pool.health":
		return a.pools[p.Handle].Health(), nil
	}
	return nil, fmt.Errorf("%w: %s", errNoMethod, method)
}

func (a *adapter) answer(r request) object {
	result, err := a.call(r.Method, r.Params)
	if err == nil {
		return object{"jsonrpc": "2.0", "id": r.ID, "result": result}
	}
	code := -32000
	if errors.Is(err, errNoMethod) {
		code = -32601
	}
	return object{"jsonrpc": "2.0", "id": r.ID, "error": object{"code": code, "message": err.Error()}}
}

func main() {
	a := adapter{strategy: "recursive", pools: map[int]*Pool{}}
	if len(os.Args) > 1 {
		a.strategy = os.Args[1]
	}
	if chunkers[a.strategy] == nil {
		log.Fatalf("no chunker %q; use recursive, fixed or lines", a.strategy)
	}
	// A Decoder, unlike bufio.Scanner, has no limit on a line's length.
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		if err := in.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(a.answer(r)); err != nil {
			log.Fatal(err)
		}
	}
}
