//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"terrahook/api/v1alpha1"
)

const postgres = `
with-postgres initdb --pgdata=/tmp/data --no-sync --username=terraform --pwfile=/config/password --auth-host=scram-sha-256 --auth-local=trust
echo 'host all all all scram-sha-256' >>/tmp/data/pg_hba.conf
exec with-postgres postgres -D /tmp/data -F -h '*' -k /tmp -p ` + serverPort

func TestStateInPostgreSQL(t *testing.T) {
	withEachBinary(t, func(t *testing.T, ns *namespace) {
		address := ns.serve("postgres", map[string]string{"password": password}, postgres)
		query := func(sql string) string {
			return strings.TrimSpace(ns.kubectl("exec", "postgres", "--", "psql", "-h", "/tmp", "-p", serverPort, "-U", "terraform", "-Atc", sql, "postgres"))
		}
		expectStateIn := func(schema string) {
			t.Helper()
			if got := query(`select data::json #>> '{outputs,greeting,value}' from ` + schema + `.states where name = 'default'`); got != "hello" {
				t.Errorf("the state in schema %s has the greeting %q", schema, got)
			}
		}
		ns.putSecret("database", map[string]string{"url": fmt.Sprintf("postgres://terraform:%s@%s/postgres?sslmode=disable", password, address)})

		t.Log("The spec names the backend, and a saved plan is applied to it.")
		const custom = `
			backendConfig: {customConfiguration: 'backend "pg" { schema_name = "custom" }'}
			backendConfigsFrom: [{kind: Secret, name: database, keys: ["url:conn_str"]}]
			writeOutputsToSecret: {name: custom}`
		app := ns.terraform("custom", inline(greeter), custom)
		app.approve(app.awaitPlan())
		expectStateIn("custom")
		expectNeverShown(ns, password)
		app.delete()

		t.Log("A module names its own, which reads the Pod's environment. A new object picks up the first state.")
		own := ns.terraform("own", inline(greeter+"terraform {\n  backend \"pg\" { schema_name = \"own\" }\n}"), `
			approvePlan: auto
			runner:
				podTemplate:
					spec:
						env: [{name: PG_CONN_STR, valueFrom: {secretKeyRef: {name: database, key: url}}}]`)
		if got := ready(ns.terraform("custom", inline(greeter), custom).awaitReady()); got.Reason != v1alpha1.ReasonNoChanges {
			t.Errorf("the new object is Ready with %s: %s", got.Reason, got.Message)
		}
		ns.expectSecret("custom", greeting)
		own.awaitReady()
		expectStateIn("own")
		if kept := ns.names("tfstate=true", secrets, leases); len(kept) > 0 {
			t.Errorf("the kubernetes backend was used too: %v", kept)
		}
	})
}
