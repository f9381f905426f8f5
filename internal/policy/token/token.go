// Package token finds out who is calling, from a signed bearer token (a JWT).
package token

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"tributary/internal/config"
)

const (
	keysLife     = 10 * time.Minute // A key that the issuer withdraws works this much longer.
	keysGrace    = 24 * time.Hour   // How long the last keys serve while the issuer can't be reached.
	retryAfter   = 10 * time.Second // Callers can't make us ask the issuer more often.
	clockSkew    = 30 * time.Second
	maxKeysBytes = 1 << 20
)

// Only public keys: with a shared secret, whoever verifies could also sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Verifier is safe for concurrent use.
type Verifier struct {
	settings config.Tokens
	now      func() time.Time

	mu             sync.Mutex
	keys           jose.JSONWebKeySet
	loaded, sought time.Time
}

// New reads the keys that the workspace's `policy.tokens` names.
func New(ctx context.Context, workspace *config.Config) (*Verifier, error) {
	if workspace.Policy.Tokens == nil {
		return nil, &config.Error{Cause: "`policy.tokens` is missing: name the issuer, the audience and the keys of callers' tokens"}
	}
	v := &Verifier{settings: *workspace.Policy.Tokens, now: time.Now}
	if v.settings.KeysFile != "" {
		v.settings.KeysFile = workspace.Path(v.settings.KeysFile)
	}
	if err := v.load(ctx); err != nil {
		return nil, &config.Error{Cause: fmt.Sprintf("read the keys at %s: %v", v.settings.KeysFile+v.settings.KeysURL, err)}
	}
	return v, nil
}

// Caller returns the principal of a request's bearer token.
func (v *Verifier) Caller(r *http.Request) (string, error) {
	scheme, text, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", errors.New("the request has no bearer token")
	}
	return v.Principal(r.Context(), strings.TrimSpace(text))
}

// Principal checks a token's signature, issuer, audience and times. Its errors quote nothing of the token.
func (v *Verifier) Principal(ctx context.Context, text string) (string, error) {
	token, err := jwt.ParseSigned(text, algorithms)
	if err != nil {
		return "", errors.New("the token is not a JWT signed with RSA, ECDSA or Ed25519")
	}
	for _, key := range v.keysFor(ctx, token.Headers[0].KeyID) {
		var (
			standard jwt.Claims
			claims   map[string]any
		)
		if key.Use == "enc" || token.Claims(key.Public(), &standard, &claims) != nil {
			continue
		}
		if standard.Expiry == nil {
			return "", errors.New("the token never expires")
		}
		expected := jwt.Expected{Issuer: v.settings.Issuer, AnyAudience: jwt.Audience{v.settings.Audience}, Time: v.now()}
		if err := standard.ValidateWithLeeway(expected, clockSkew); err != nil {
			return "", errors.New(strings.TrimPrefix(err.Error(), "go-jose/go-jose/jwt: "))
		}
		if principal, _ := claims[v.settings.Claim].(string); principal != "" {
			return principal, nil
		}
		return "", fmt.Errorf("the token has no %s claim", v.settings.Claim)
	}
	return "", errors.New("no current key of the issuer signed the token")
}

func (v *Verifier) keysFor(ctx context.Context, id string) []jose.JSONWebKey {
	v.mu.Lock()
	defer v.mu.Unlock()
	isNew := id != "" && v.keys.Key(id) == nil
	if now := v.now(); (isNew || now.Sub(v.loaded) > keysLife) && now.Sub(v.sought) > retryAfter {
		if v.load(context.WithoutCancel(ctx)) != nil && now.Sub(v.loaded) > keysGrace {
			v.keys.Keys = nil
		}
	}
	if id == "" {
		return v.keys.Keys
	}
	return v.keys.Key(id)
}

func (v *Verifier) load(ctx context.Context) error {
	content, err := v.read(ctx)
	v.sought = v.now()
	if err != nil {
		return err
	}
	var listed struct{ Keys []json.RawMessage }
	if json.Unmarshal([]byte(strings.TrimPrefix(string(content), "\uFEFF")), &listed) != nil {
		return errors.New("it is not a JSON Web Key Set")
	}
	var keys []jose.JSONWebKey
	for _, text := range listed.Keys {
		// Issuers also list keys of kinds that sign nothing.
		if key := new(jose.JSONWebKey); key.UnmarshalJSON(text) == nil && key.Valid() {
			keys = append(keys, *key)
		}
	}
	if keys == nil {
		return errors.New("it holds no public key")
	}
	v.keys.Keys, v.loaded = keys, v.sought
	return nil
}

func (v *Verifier) read(ctx context.Context) (content []byte, err error) {
	if v.settings.KeysFile != "" {
		return os.ReadFile(v.settings.KeysFile)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.settings.KeysURL, nil)
	if err != nil {
		return nil, err
	}
	// A redirect could lead off TLS.
	client := http.Client{Timeout: 5 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxKeysBytes))
}
