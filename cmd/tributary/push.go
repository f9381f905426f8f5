package main

import "github.com/spf13/cobra"

func pushCommand() *cobra.Command { return &cobra.Command{Use: "push", Hidden: true} }
