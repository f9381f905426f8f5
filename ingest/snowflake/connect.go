package snowflake

import (
	"cmp"
	"context"
	"crypto/rsa"
	"database/sql"
	"encoding/pem"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/snowflakedb/gosnowflake"
	"github.com/youmark/pkcs8"

	"tributary/ingest"
	_ "tributary/ingest/snowflake/quiet" // Before the driver starts.
	"tributary/internal/config"
)

var silence = sync.OnceFunc(func() { gosnowflake.GetLogger().SetOutput(io.Discard) })

// Connect implements ingest.Server.
func (Engine) Connect(_ context.Context, live *config.Live, values map[string]string) (ingest.Connection, error) {
	silence()
	settings := gosnowflake.Config{
		Account: values["account"], User: values["user"], Warehouse: values["warehouse"], Role: values["role"],
		Token:            cmp.Or(values["token"], values["oauth_token"]),
		Params:           map[string]*string{"timezone": new("UTC")},
		Application:      "Tributary",
		MaxRetryCount:    live.Retries + 1,
		DisableTelemetry: true, //nolint:staticcheck // This version has no other switch.
	}
	switch {
	case values["token"] != "":
		settings.Authenticator = gosnowflake.AuthTypePat
	case values["oauth_token"] != "":
		settings.Authenticator = gosnowflake.AuthTypeOAuth
	default:
		key, err := privateKey(values["private_key"], values["passphrase"])
		if err != nil {
			return nil, err
		}
		settings.Authenticator, settings.PrivateKey = gosnowflake.AuthTypeJwt, key
	}
	if values["url"] != "" {
		address, err := ingest.Endpoint(values["url"])
		if err != nil {
			return nil, err
		}
		settings.Protocol, settings.Host = address.Scheme, address.Hostname()
		settings.Port, _ = strconv.Atoi(address.Port()) // A URL's port is digits.
	} else if account, region, ok := strings.Cut(settings.Account, "."); ok {
		// A locator may carry its region, which belongs to the host and not to the sign-in.
		settings.Account, settings.Region = account, strings.TrimSuffix(strings.TrimSuffix(region, "snowflakecomputing.com"), ".")
	}
	return ingest.SQLConnection{DB: sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, settings))}, nil
}

func privateKey(text, passphrase string) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, ingest.BadSetting("private_key", "is not in PEM form")
	}
	if !strings.HasPrefix(block.Type, "ENCRYPTED") {
		passphrase = ""
	} else if passphrase == "" {
		return nil, ingest.BadSetting("private_key", "is encrypted: add `passphrase`")
	}
	key, err := pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase))
	if err != nil {
		return nil, ingest.BadSetting("private_key", "is not an RSA key in PKCS #8, or `passphrase` is wrong")
	}
	return key, nil
}
