package env

import (
	"slices"
	"strings"

	"terrahook/cmd/kubectl-tf/cli"
)

func report(c *cli.Call, containers []*container) (err error) {
	if c.Format != "" {
		err = c.Print(containers)
	} else {
		for i, one := range containers {
			if i > 0 {
				c.Printf("\n")
			}
			one.print(c.Console)
		}
	}
	if err == nil && slices.ContainsFunc(containers, func(one *container) bool { return len(one.Problems) > 0 }) {
		return cli.ErrShown
	}
	return err
}

func (c *container) print(console cli.Console) {
	kind := "container"
	if c.Init {
		kind = "init container"
	}
	console.Printf("%s\n", console.Paint(cli.Bold, c.Workload+", "+kind+" "+c.Name))

	var sources []string
	rows := map[string][]cli.Row{}
	for _, v := range c.Variables {
		if rows[v.Source] == nil {
			sources = append(sources, v.Source)
		}
		rows[v.Source] = append(rows[v.Source], v.row())
	}
	for _, title := range c.Incomplete {
		if rows[title] == nil {
			sources = append(sources, title)
		}
		rows[title] = append(rows[title], cli.Row{Colour: cli.Faint, Cells: []string{"  ...", "may have more"}})
	}
	for _, title := range sources {
		console.Printf("  %s\n", title)
		console.Table("  ", rows[title])
	}
	if len(sources)+len(c.Problems) == 0 {
		console.Printf("  no variables\n")
	}
	for _, problem := range c.Problems {
		console.Printf("  %s\n", console.Paint(cli.Red, "Will not start: "+problem))
	}
}

func (v *variable) row() cli.Row {
	mark := map[change]string{added: "+", changed: "~", removed: "-", "": " "}[v.Change]
	colour := map[change]cli.Colour{added: cli.Green, changed: cli.Yellow, removed: cli.Red}[v.Change]
	var notes []string
	if v.Key != "" && !strings.HasSuffix(v.Name, v.Key) {
		notes = append(notes, "key "+v.Key)
	}
	if v.Unverified {
		notes = append(notes, "not known to exist")
	}
	if v.Via != "" {
		notes = append(notes, "from "+v.Via)
	}
	if v.Change != "" {
		notes = append(notes, string(v.Change)+" by "+v.Plan)
	}
	if v.ShadowedBy != "" {
		notes, colour = append(notes, "shadowed by "+v.ShadowedBy), cli.Faint
	}
	return cli.Row{Colour: colour, Cells: []string{mark + " " + v.Name, strings.Join(notes, ", ")}}
}
