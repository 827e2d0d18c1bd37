package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const (
	identitySchema = "a3s.code.execution-identity.v1"
	identityDomain = "a3s.code.model-generation-pool.identity.v1"
)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

type Route struct {
	Provider       string  `json:"provider"`
	Model          string  `json:"model"`
	AccountID      *string `json:"account_id"`
	BaseURL        string  `json:"base_url"`
	MaxConcurrency *int    `json:"max_concurrency"`
}

// Pool limits concurrent calls to one model route, and keeps only a digest of that route.
type Pool struct {
	digest string
	slots  chan struct{}
}

func OpenPool(route Route) (*Pool, error) {
	origin, err := originOf(route.BaseURL)
	if err != nil {
		return nil, err
	}
	identity := object{"account_id": nil, "endpoint_origin": origin}
	names := map[string]*string{"provider": &route.Provider, "model": &route.Model, "account_id": route.AccountID}
	for field, given := range names {
		if given == nil {
			continue
		}
		name := strings.TrimSpace(*given)
		if name == "" || len(name) > 256 || strings.ContainsFunc(name, unprintable) {
			return nil, errors.New("provider, model and account_id must be 1 to 256 bytes of printable text")
		}
		identity[field] = name
	}
	slots := 1
	if route.MaxConcurrency != nil {
		slots = *route.MaxConcurrency
	}
	if slots < 1 {
		return nil, errors.New("max_concurrency must be at least 1")
	}
	hashed := bytes.NewBufferString(identityDomain + "\x00")
	encoder := json.NewEncoder(hashed) // it sorts a map's keys
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(identity); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(bytes.TrimSuffix(hashed.Bytes(), []byte("\n")))
	return &Pool{fmt.Sprintf("sha256:%x", sum), make(chan struct{}, slots)}, nil
}

func unprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}

func originOf(address string) (string, error) {
	parsed, err := url.Parse(address)
	// err is not passed on: it quotes the address, which may hold a secret.
	if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" {
		return "", errors.New("base_url must be an http or https URL")
	}
	if parsed.User != nil {
		return "", errors.New("base_url must not hold credentials")
	}
	return parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPorts[parsed.Scheme]), nil
}

func (p *Pool) Reserve() bool {
	select {
	case p.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p *Pool) Release() error {
	select {
	case <-p.slots:
		return nil
	default:
		return errors.New("no slot is reserved")
	}
}

func (p *Pool) Health() object {
	reserved, limit := len(p.slots), cap(p.slots)
	identity := object{"schema": identitySchema, "domain": identityDomain, "digest": p.digest}
	return object{
		"pool":                object{"identity": identity, "maxConcurrency": limit},
		"localMaxConcurrency": limit,
		"localReserved":       reserved,
		"localAvailable":      limit - reserved,
	}
}
