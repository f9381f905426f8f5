// Package quiet stops Snowflake's driver from unpacking and loading its native
// library as the program starts, and from probing cloud metadata addresses.
//
// The driver's only switches are variables, and it reads one in its own init. Go
// starts packages in the order of their paths as soon as their imports allow. This
// one needs syscall alone, so it starts before vendor/golang.org/x/net, for which
// net/http and so the driver wait. It must import nothing else.
package quiet

import "syscall"

func init() {
	for _, name := range []string{"SF_DISABLE_MINICORE", "SNOWFLAKE_DISABLE_PLATFORM_DETECTION"} {
		_ = syscall.Setenv(name, "true") // It refuses only malformed names.
	}
}
