// Package issuer signs tokens, for tests.
package issuer

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"maps"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"
)

// What its tokens say.
const (
	Name     = "https://login.example.com"
	Audience = "tributary"
)

// Issuer has one key.
type Issuer struct {
	t   testing.TB
	key jose.JSONWebKey
}

// New makes a key.
func New(t testing.TB) *Issuer {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	return &Issuer{t, jose.JSONWebKey{Key: key, KeyID: rand.Text()}}
}

// Keys is its JSON Web Key Set.
func (i *Issuer) Keys() string {
	text, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Public()}})
	require.NoError(i.t, err)
	return string(text)
}

// Token is good for an hour, unless changes replace its claims.
func (i *Issuer) Token(principal string, changes map[string]any) string {
	claims := map[string]any{"iss": Name, "aud": Audience, "sub": principal, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: i.key}, nil)
	require.NoError(i.t, err)
	text, err := jwt.Signed(signer).Claims(claims).Serialize()
	require.NoError(i.t, err)
	return text
}
