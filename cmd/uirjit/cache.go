package main

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/uirjit/uirjit/native"
	"github.com/spf13/cobra"
)

func newCacheCommand() *cobra.Command {
	cmd := cacheCommand("cache", "Show or clear the cache of built kernels", func(w io.Writer, info native.CacheInfo) error {
		fmt.Fprintf(w, "path  %s\nsize  %s\n", info.Dir, describeCacheSize(info))
		return nil
	})
	cmd.Long = `Show or clear the cache of built kernels.

UIRJIT_CACHE sets its folder. UIRJIT_CACHE_LIMIT sets the size, such as 1GiB, past which
the least recently used kernels are removed.`
	cmd.Example = "  uirjit cache\n  uirjit cache clear"

	path := cacheCommand("path", "Print the cache's folder", func(w io.Writer, info native.CacheInfo) error {
		fmt.Fprintln(w, info.Dir)
		return nil
	})
	size := cacheCommand("size", "Print the cache's size in bytes", func(w io.Writer, info native.CacheInfo) error {
		fmt.Fprintln(w, info.Bytes)
		return nil
	})
	empty := cacheCommand("clear", "Remove every built kernel and downloaded data file", func(w io.Writer, info native.CacheInfo) error {
		if err := native.ClearCache(); err != nil {
			return err
		}
		fmt.Fprintf(w, "removed %d files, %s, from %s\n", info.Files, humanize.IBytes(uint64(info.Bytes)), info.Dir)
		return nil
	})
	empty.Aliases = []string{"clean"}
	cmd.AddCommand(path, size, empty)
	return cmd
}

func cacheCommand(name, summary string, act func(io.Writer, native.CacheInfo) error) *cobra.Command {
	return &cobra.Command{
		Use:               name,
		Short:             summary,
		Example:           "  uirjit cache " + name,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info, err := native.InspectCache()
			if err != nil {
				return err
			}
			return act(cmd.OutOrStdout(), info)
		},
	}
}

func describeCacheSize(info native.CacheInfo) string {
	return fmt.Sprintf("%s in %d files, of at most %s",
		humanize.IBytes(uint64(info.Bytes)), info.Files, humanize.IBytes(uint64(info.LimitBytes)))
}
