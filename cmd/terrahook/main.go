// Command terrahook serves the hooks that Metacontroller calls for Terraform objects.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"terrahook/hooks"
	"terrahook/server"
)

type options struct {
	listen, metricsListen string
	logLevel              slog.Level
	hooks                 hooks.Hooks
}

func main() {
	o := options{hooks: hooks.Hooks{Now: time.Now}}
	flags := flag.NewFlagSet("terrahook serve", flag.ExitOnError)
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "`address` of /sync, /finalize and /customize")
	flags.StringVar(&o.metricsListen, "metrics-listen", "", "`address` of /metrics, /healthz and /readyz (default: that of the hooks)")
	flags.StringVar(&o.hooks.RunnerImage, "runner-image", "terrahook:local", "`image` of run Pods whose object names none")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "lowest `level` to log: debug, info, warn or error")
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		flags.Usage()
		os.Exit(2)
	}
	_ = flags.Parse(os.Args[2:]) // It exits on an error.
	if flags.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "terrahook serve takes only flags, and got %q\n", flags.Arg(0))
		os.Exit(2)
	}

	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: o.logLevel}))
	if err := serve(o, log); err != nil {
		log.Error("stopped", "error", err)
		os.Exit(1)
	}
}

func serve(o options, log *slog.Logger) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var config net.ListenConfig
	hookListener, err := config.Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	var operatorListener net.Listener
	if o.metricsListen != "" {
		if operatorListener, err = config.Listen(ctx, "tcp", o.metricsListen); err != nil {
			return errors.Join(fmt.Errorf("--metrics-listen: %w", err), hookListener.Close())
		}
	}
	return server.New(o.hooks, log).Serve(ctx, hookListener, operatorListener)
}
