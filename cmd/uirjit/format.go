package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"
)

// jsonFlag is --format, for the commands that print either text or JSON.
type jsonFlag bool

func (j *jsonFlag) Type() string { return "format" }

func (j *jsonFlag) String() string {
	if *j {
		return "json"
	}
	return "text"
}

func (j *jsonFlag) Set(text string) error {
	if text != "text" && text != "json" {
		return errors.New("want text or json")
	}
	*j = text == "json"
	return nil
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().Var((*jsonFlag)(asJSON), "format", "format of the output: text or json")
	completeFlag(cmd, "format", "text", "json")
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
