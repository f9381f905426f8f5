package standin

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"
)

// Token issues a bearer token, as the OAuth2 endpoint does.
func (s *Server) Token() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := rand.Text()
	s.tokens[token] = time.Now().Add(s.TokenLife)
	return token
}

// ExpireTokens ends every token issued so far, earlier than its holder was told.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (s *Server) issueToken(_ http.Header, r *http.Request) (any, error) {
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.FormValue("client_id"), r.FormValue("client_secret")
	}
	if r.FormValue("grant_type") != "client_credentials" || id != s.ClientID || secret != s.ClientSecret {
		return nil, refusal{http.StatusUnauthorized, "NotAuthorizedException", "invalid_client"}
	}
	return map[string]any{
		"access_token": s.Token(), "token_type": "bearer", "expires_in": max(1, int(s.TokenLife.Seconds())),
		"issued_token_type": "urn:ietf:params:oauth:token-type:access_token",
	}, nil
}

func (s *Server) signedIn(handle handler) handler {
	return func(header http.Header, r *http.Request) (any, error) {
		s.mu.Lock()
		expires := s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()
		if s.ClientSecret != "" && time.Now().After(expires) {
			return nil, refusal{http.StatusUnauthorized, "NotAuthorizedException", "the token is missing or has expired"}
		}
		return handle(header, r)
	}
}
