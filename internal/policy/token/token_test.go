package token

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/policy/token/issuer"
)

type keyServer struct {
	keys  atomic.Value
	asked atomic.Int32
}

func start(t *testing.T, login *issuer.Issuer) (*Verifier, *keyServer) {
	s := &keyServer{}
	s.keys.Store(login.Keys())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.asked.Add(1)
		fmt.Fprint(w, s.keys.Load())
	}))
	t.Cleanup(server.Close)
	tokens := &config.Tokens{Issuer: issuer.Name, Audience: issuer.Audience, KeysURL: server.URL, Claim: "sub"}
	verifier, err := New(t.Context(), &config.Config{Policy: config.Policy{Tokens: tokens}})
	require.NoError(t, err)
	return verifier, s
}

func TestOnlyASoundTokenNamesACaller(t *testing.T) {
	login := issuer.New(t)
	verifier, _ := start(t, login)
	principal, err := verifier.Principal(t.Context(), login.Token("ada", map[string]any{"aud": []string{"other", issuer.Audience}}))
	require.NoError(t, err)
	require.Equal(t, "ada", principal)

	ada, bob := strings.Split(login.Token("ada", nil), "."), strings.Split(login.Token("bob", nil), ".")
	for text, complaint := range map[string]string{
		login.Token("ada", map[string]any{"iss": "https://other.example.com"}):       "issuer",
		login.Token("ada", map[string]any{"aud": "other"}):                           "audience",
		login.Token("ada", map[string]any{"aud": nil}):                               "key", // A null audience doesn't decode.
		login.Token("ada", map[string]any{"exp": time.Now().Add(-time.Hour).Unix()}): "expired",
		login.Token("ada", map[string]any{"exp": nil}):                               "never expires",
		login.Token("ada", map[string]any{"nbf": time.Now().Add(time.Hour).Unix()}):  "not valid yet",
		login.Token("", nil):                   "no sub claim",
		issuer.New(t).Token("ada", nil):        "no current key",
		ada[0] + "." + bob[1] + "." + ada[2]:   "no current key",
		"eyJhbGciOiJub25lIn0." + ada[1] + ".":  "not a JWT", // alg none
		"eyJhbGciOiJIUzI1NiJ9." + ada[1] + ".": "not a JWT", // alg HS256
		"":                                     "not a JWT",
	} {
		_, err := verifier.Principal(t.Context(), text)
		require.ErrorContains(t, err, complaint)
	}
}

func TestKeysFollowTheIssuer(t *testing.T) {
	old, next := issuer.New(t), issuer.New(t)
	verifier, server := start(t, old)
	now := time.Now()
	verifier.now = func() time.Time { return now }
	works := func(login *issuer.Issuer) bool {
		_, err := verifier.Principal(t.Context(), login.Token("ada", map[string]any{"exp": now.Add(time.Hour).Unix()}))
		return err == nil
	}
	server.keys.Store(next.Keys())
	require.False(t, works(next))
	require.EqualValues(t, 1, server.asked.Load(), "an unknown key must not cost a request each time")
	now = now.Add(2 * retryAfter)
	require.True(t, works(next))
	require.False(t, works(old))

	server.keys.Store("down for repairs")
	now = now.Add(2 * keysLife)
	require.True(t, works(next))
	now = now.Add(keysGrace)
	require.False(t, works(next))
}
