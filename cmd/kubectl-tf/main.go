// Command kubectl-tf is the kubectl plugin for Terraform objects.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"terrahook/cmd/kubectl-tf/cli"
	"terrahook/cmd/kubectl-tf/run"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Execute(ctx, root())
	stop()
	os.Exit(code)
}

func root() *cobra.Command {
	command := &cobra.Command{
		Use:               "tf",
		Short:             "Work with Terraform objects",
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tf"},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	command.AddCommand(run.Command())
	return command
}
