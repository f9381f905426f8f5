package proxy

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"tributary/internal/policy"
)

// The protocol's keys. Some catalogs ignore case, and would take a Ref-Name that we passed over.
var plainKey = regexp.MustCompile(`^[a-z0-9-]+$`)

// objectOf returns a value that is an object with plain keys.
func objectOf(value any) (object, error) {
	members, ok := value.(object)
	if !ok {
		return nil, forbidden("the proxy expected an object in the request")
	}
	for key := range members {
		if !plainKey.MatchString(key) {
			return nil, forbidden("the proxy doesn't know the key %.40q", key)
		}
	}
	return members, nil
}

// body is passed on as we decoded it, so that a repeated key means to the catalog what it meant to us.
func (c *call) body() (object, error) {
	var value any
	err := decode(c.Body, &value)
	if _, isLong := errors.AsType[*http.MaxBytesError](err); isLong {
		return nil, refusal{http.StatusRequestEntityTooLarge, "BadRequestException", fmt.Sprintf("the request is longer than %d MiB", policy.MaxRequestBytes>>20)}
	} else if err != nil {
		return nil, refusal{http.StatusBadRequest, "BadRequestException", "the request is not JSON: " + err.Error()}
	}
	return objectOf(value)
}

// nameOf gives a name that isn't plain for anything but a list of texts.
func nameOf(value any) (n name) {
	parts, _ := value.([]any)
	for _, part := range parts {
		text, _ := part.(string)
		n = append(n, text)
	}
	return n
}

func tableOf(value any) (name, error) {
	id, err := objectOf(value)
	if err != nil {
		return nil, err
	}
	namespace := nameOf(id["namespace"])
	if namespace == nil {
		return nil, forbidden("the request names a table without a namespace")
	}
	own, _ := id["name"].(string)
	return append(namespace, own), nil
}

func (c *call) createNamespace() (*answer, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	if namespace := nameOf(body["namespace"]); !c.mayWithin(policy.Write, namespace) {
		return nil, forbidden("%s may write no table in %s", c.principal, c.fullName(namespace))
	}
	return c.ask(question{method: c.Method, path: "namespaces", body: body})
}

func (c *call) createTable() (*answer, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	own, _ := body["name"].(string)
	table := slices.Concat(c.namespace, name{own})
	if err := c.require(policy.Write, table); err != nil {
		return nil, err
	}
	return c.askOfTable(table, question{method: c.Method, path: c.namespace.namespacePath() + "/tables", header: c.headerOf(), body: body})
}

func (c *call) dropTable() (*answer, error) {
	if err := c.require(policy.Write, c.table); err != nil {
		return nil, err
	}
	return c.ask(question{method: c.Method, path: c.table.tablePath(), query: c.queryOf("purgeRequested")})
}

func (c *call) renameTable() (*answer, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	source, sourceErr := tableOf(body["source"])
	destination, destinationErr := tableOf(body["destination"])
	if err := errors.Join(sourceErr, destinationErr); err != nil {
		return nil, err
	}
	if err := errors.Join(c.require(policy.Write, source), c.require(policy.Write, destination)); err != nil {
		return nil, err
	}
	if tagged, err := c.verifiedSnapshot(source); err != nil {
		return nil, err
	} else if tagged != nil {
		return nil, forbidden("%s has a verified tag, which would vouch for it under another contract: the verifier must remove it first", c.fullName(source))
	}
	return c.ask(question{method: c.Method, path: "tables/rename", body: body})
}
