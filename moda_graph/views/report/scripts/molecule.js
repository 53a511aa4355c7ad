// What the run knows of one molecule, and the search for it.
const MOST_MATCHES = 12;

function testsOf(molecule) {
  const cells = (each) => {
    const size = each.size === null ? (each.direction ?? "not tested") : fixed(each.size) + (each.folds ? "" : " SD");
    const arrow = each.differential && each.size !== null ? data.arrows[each.direction] : "";
    return [`${data.omics[each.omic]}, ${each.contrast}`, number(size + arrow), number(each.fdr === null ? "" : small(10 ** -each.fdr))];
  };
  return table("Its own change; an arrow marks a differential one", ["In", "log2 fold change", "FDR"], effectsOf(molecule.id).map(cells));
}

function valuesOf(molecule) {
  const rows = effectsOf(molecule.id).flatMap((each) => ["lower", "upper"].flatMap((side, place) => {
    const [mean, deviation] = [each[`${side}_mean`], each[`${side}_sd`]].map(fixed);
    return mean ? [[data.omics[each.omic], data.sides[each.contrast][place], mean, deviation]] : [];
  }));
  const distinct = [...new Map(rows.map((each) => [each.join(), each])).values()];
  return table("Its values, after normalisation and any log transform", ["Omic", "Group", "Mean", "SD"], distinct);
}

function portrait(molecule, contrast) {
  const numbers = molecule.communities ?? [];
  const communities = numbers.map(communityOf).filter(Boolean);
  const neighbours = neighboursOf(molecule.id);
  return [
    element("h3", molecule.label),
    element("p", [...new Set([molecule.name, molecule.id])].filter((each) => each && each !== molecule.label).join("; "), ...outside(molecule.id)),
    element("p", element("b", data.standings[molecule.standing])),
    ...(changeOf(molecule.id, contrast)?.way === "mixed" ? [element("p", `Its omics disagree in ${contrast}.`)] : []),
    ...testsOf(molecule),
    ...valuesOf(molecule),
    ...table("Its predicted change", ["In", "Size", "90% interval", "Direction right"], predictionsOf(molecule.id).map((each) => [
      each.contrast, number(fixed(each.change) + (each.unit === "standard deviations" ? " SD" : "")),
      number(`${fixed(each.low)} to ${fixed(each.high)}`), `${Math.min(Math.round(100 * each.direction_probability), 99)}%`])),
    ...table("As a cause", ["In", "Activity", "Rank", "Grade"], causesOf(molecule.id).map((each) => [each.contrast, each.direction, each.rank, each.grade])),
    ...table("Its communities", ["Community", "Verdict"], communities.map((each) => [link(each.name, `#community=${each.community}`), each.verdict])),
    ...(numbers.length > communities.length ? [note(`It is also in these communities, which the page does not draw: ${numbers.filter((each) => !communityOf(each)).join(", ")}.`)] : []),
    ...table(`Its best measured neighbours${contrast ? `, in ${contrast}` : ""}`, ["It", "Molecule", "Sources"], neighbours.map((each) =>
      [each.link, molecules.get(each.other).label + arrowOf(each.other, contrast), (each.sources ?? "").replaceAll(";", ", ")])),
    ...more((neighbours[0]?.total ?? 0) - neighbours.length, ""),
  ];
}

// 0 for a molecule's own name, 1 for a synonym, 2 for the start of a word in its label, 3 for any part of a name.
function closeness(molecule, text) {
  molecule.names ??= [molecule.label, molecule.name, molecule.id, molecule.id.split(":").at(-1), molecule.synonyms].join("\n").toLowerCase();
  if (!molecule.names.includes(text)) return null;
  const place = molecule.names.split("\n").indexOf(text);
  if (place >= 0) return Number(place > 2);
  return ` ${molecule.label.toLowerCase().replaceAll("-", " ")}`.includes(` ${text.replaceAll("-", " ")}`) ? 2 : 3;
}

function find(typed) {
  const text = typed.trim().toLowerCase();
  const found = [...molecules.values()].map((molecule) => ({ molecule, rank: closeness(molecule, text) })).filter((each) => text && each.rank !== null);
  found.sort((a, b) => a.rank - b.rank || !effectsOf(a.molecule.id).length - !effectsOf(b.molecule.id).length || a.molecule.label.length - b.molecule.label.length);
  const isClear = found.length === 1 || found[0]?.rank < Math.min(found[1]?.rank, 3);
  const others = found.slice(Number(isClear));
  const unmapped = rowsOf(data.unmapped).filter((each) => text && each.feature?.toLowerCase().includes(text));
  const choice = ({ molecule }) => [link(molecule.label, `#${new URLSearchParams({ molecule: molecule.id })}`), molecule.name === molecule.label ? "" : (molecule.name ?? "")];
  part("matches").replaceChildren(
    ...table(isClear ? "Other matches" : "Matches", ["Molecule", "Name"], others.slice(0, MOST_MATCHES).map(choice)),
    ...more(others.length - MOST_MATCHES, ""),
    ...table("In your table, but matched to no molecule", ["Feature", "Reason"], unmapped.slice(0, MOST_MATCHES).map((each) => [each.feature, each.reason])),
    ...more(unmapped.length - MOST_MATCHES, ""),
    ...(text && !found.length && !unmapped.length ? [element("p", "No molecule of that name was measured or predicted. Check the spelling; moda explain knows the whole graph.")] : []),
  );
  showMolecule(isClear ? found[0].molecule : null);
}

function showMolecule(molecule) {
  part("portrait").hidden = !molecule;
  part("portrait").replaceChildren(...(molecule ? portrait(molecule, part("contrast").value || effectsOf(molecule.id)[0]?.contrast) : []));
}
