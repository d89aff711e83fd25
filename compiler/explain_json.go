package compiler

import (
	"encoding/json"

	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

type planJSON struct {
	Plan           string          `json:"plan"`
	Loops          int             `json:"loops"`
	FLOPs          float64         `json:"flops"`
	BytesMoved     float64         `json:"bytes_moved"`
	TemporaryBytes int64           `json:"temporary_bytes"`
	DynamicLoops   bool            `json:"dynamic_loops"`
	Temporaries    []temporaryJSON `json:"temporaries"`
	Reads          []readsJSON     `json:"reads"`
	Choices        []choiceJSON    `json:"choices,omitempty"`
	Schedules      []scheduleJSON  `json:"schedules"`
}

type temporaryJSON struct {
	Name     string `json:"name"`
	DType    string `json:"dtype"`
	Elements int    `json:"elements"`
	Reason   string `json:"reason"`
}

type readsJSON struct {
	Name    string  `json:"name"`
	Slot    int64   `json:"slot"`
	Average float64 `json:"average"`
	Fewest  *int    `json:"fewest,omitempty"`
	Most    *int    `json:"most,omitempty"`
}

type choiceJSON struct {
	Value            string  `json:"value"`
	Line             int     `json:"line"`
	Elements         int     `json:"elements"`
	Materialized     bool    `json:"materialized"`
	FusedCost        float64 `json:"fused_cost"`
	MaterializedCost float64 `json:"materialized_cost"`
}

type scheduleJSON struct {
	Nest  string         `json:"nest"`
	Axes  string         `json:"axes"`
	Steps string         `json:"steps"`
	Made  []scheduleJSON `json:"made,omitempty"`
}

// ExplainJSON is [Program.Explain] for scripts: an object whose key "plans" has an object for each plan.
func (p *Program) ExplainJSON(target Target, plans ...Plan) (json.RawMessage, error) {
	all, err := p.explain(target, plans)
	if err != nil {
		return nil, err
	}
	var described []planJSON
	for _, e := range all {
		described = append(described, e.json(p.buffers()))
	}
	return json.Marshal(map[string][]planJSON{"plans": described})
}

func (e explained) json(buffers []Buffer) planJSON {
	j := planJSON{
		Plan: e.plan.String(), Loops: e.counts.Loops, FLOPs: e.counts.FLOPs, BytesMoved: e.counts.BytesMoved,
		TemporaryBytes: e.plain.tempBytes(), DynamicLoops: e.counts.Dynamic,
		Temporaries: []temporaryJSON{}, Reads: []readsJSON{}, Schedules: schedulesJSON(e.tuned.sites[schedule.Tuning]),
	}
	for _, a := range e.plain.loops.Memory.Temporaries {
		j.Temporaries = append(j.Temporaries, temporaryJSON{a.Name, a.DType.String(), a.Len, a.Why})
	}
	for i, a := range e.plain.loops.Buffers {
		reads := e.counts.Reads[a]
		described := readsJSON{Name: buffers[i].Name, Slot: buffers[i].Slot, Average: reads.Total / float64(a.Len)}
		if reads.Traced {
			described.Fewest, described.Most = &reads.Fewest, &reads.Most
		}
		if reads.Total > 0 {
			j.Reads = append(j.Reads, described)
		}
	}
	if e.plan == Auto {
		for _, choice := range choicesOf(e.plain.choices) {
			j.Choices = append(j.Choices, choiceJSON(choice))
		}
	}
	return j
}

func schedulesJSON(sites []*schedule.Site) []scheduleJSON {
	described := []scheduleJSON{}
	for _, site := range sites {
		described = append(described, scheduleJSON{site.Name(), site.Legend(), site.Steps.String(), schedulesJSON(site.Children)})
	}
	return described
}
