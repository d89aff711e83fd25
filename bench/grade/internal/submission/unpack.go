package submission

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
	"github.com/uirjit/uirjit/native"
)

// maxNesting is how many archives deep a student's work is looked for.
const maxNesting = 4

// A delivery is a submission that is being put together in a folder of its own.
type delivery struct {
	*Submission
	folder *archive.Folder
	budget archive.Budget
	err    error // the first; the rest of the student's files are then passed over
}

func (d *delivery) add(name string, e archive.Entry) {
	if d.err == nil {
		d.err = d.folder.Add(name, e)
	}
}

// receive makes a submission of each parcel. One that is a folder or a program on disk stays where it is.
func (c *collector) receive(in place, parcels []*parcel) ([]Submission, error) {
	submissions := make([]Submission, len(parcels))
	var deliveries []*delivery
	type route struct {
		*delivery
		part
	}
	routes := map[string][]route{} // by the item's name
	for n, p := range parcels {
		s := &submissions[n]
		*s = Submission{Name: p.name, Path: filepath.Join(cmp.Or(in.archive, in.dir), p.name), Sender: p.sender, scratch: c.scratch, isFolder: true}
		source := cmp.Or(in.archive, s.Path)
		var err error
		if in.archive == "" && len(p.parts) == 1 {
			only := p.parts[0]
			s.Path, source = in.show(only.item), in.show(only.item)
			if only.isDir || !p.fromPlatform && !isArchive(only.item) {
				if s.Real, err = Resolve(s.Path); err != nil {
					return nil, err
				}
				s.isFolder = only.isDir
				continue
			}
		}
		if s.source, err = Resolve(source); err != nil { // several files, which have only their folder in common
			folder, _ := Resolve(in.dir)
			s.source = filepath.Join(folder, p.name)
		}
		if s.Real, err = tempDir(c.scratch, "unpacked-"); err != nil {
			return nil, err
		}
		d := &delivery{Submission: s}
		d.folder, deliveries = archive.NewFolder(s.Real, &d.budget), append(deliveries, d)
		s.uploaded = map[string]string{}
		for _, part := range p.parts {
			s.uploaded[part.uploaded], routes[part.name] = part.as, append(routes[part.name], route{d, part})
			if in.archive == "" {
				d.copy(in.show(part.item), part.as)
			}
		}
	}
	if in.archive != "" {
		err := archive.Walk(c.ctx, in.archive, func(e archive.Entry) error {
			inner, ok := strings.CutPrefix(e.Name, in.dir+"/")
			name, rest, _ := strings.Cut(inner, "/")
			if to := routes[name]; len(to) > 0 && (ok || in.dir == ".") {
				to[0].add(path.Join(to[0].as, rest), e)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, d := range deliveries {
		if err := d.finish(c.ctx); err != nil {
			return nil, err
		}
	}
	for _, group := range routes { // the members of a group share the first one's files
		for _, r := range group[1:] {
			r.Real, r.core, r.broken = group[0].Real, group[0].core, group[0].broken
		}
	}
	return submissions, nil
}

// copy adds a file or a folder from the disk.
func (d *delivery) copy(source, as string) {
	source, err := Resolve(source)
	if err == nil {
		err = filepath.Walk(source, func(file string, info fs.FileInfo, err error) error {
			if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				open := func() (io.ReadCloser, error) { return os.Open(file) }
				d.add(as+filepath.ToSlash(file[len(source):]), archive.Entry{Name: as, Mode: info.Mode(), Size: info.Size(), Time: info.ModTime(), Open: open})
			}
			return err
		})
	}
	d.err = cmp.Or(d.err, err)
}

// finish unpacks the archive that the student sent, if that is all there is. The error is never the student's doing.
func (d *delivery) finish(ctx context.Context) error {
	if d.err == nil {
		d.err = d.folder.Finish()
	}
	for depth := 0; d.err == nil; depth++ {
		core := place{dir: d.Real}.unwrap()
		work := slices.DeleteFunc(core.items(), isPaperwork)
		if d.core = filepath.FromSlash(core.dir); depth == maxNesting || len(work) != 1 || !isArchive(work[0]) || core.isLink(work[0]) {
			break
		}
		d.err = unpackInPlace(ctx, core.show(work[0]), &d.budget)
	}
	if d.err == nil {
		return nil
	}
	d.core = ""
	err := blameArchive(ctx, d.err)
	if errors.As(err, &d.broken) {
		removeAll(d.Real)
		return nil
	}
	return err
}

// unpackInPlace replaces an archive by a folder of the same name.
func unpackInPlace(ctx context.Context, file string, budget *archive.Budget) error {
	dir, err := os.MkdirTemp(filepath.Dir(file), "")
	if err != nil {
		return err
	} else if err := archive.Unpack(ctx, file, dir, budget); err != nil {
		return err
	} else if err := os.Remove(file); err != nil {
		return err
	}
	return os.Rename(dir, file)
}

// blameArchive makes a [*Failure] of an error in unpacking, unless the machine is at fault.
func blameArchive(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if isDiskFull(err) {
		return &native.EnvironmentError{Err: err}
	} else if refusal, ok := errors.AsType[*archive.Refusal](err); ok {
		return neverStarted("the archive "+refusal.Reason, refusal.Entry)
	}
	return neverStarted("the archive is damaged, or is no zip or tar file", err.Error())
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
