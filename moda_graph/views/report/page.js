"use strict";
// Names reach the page only as text nodes, or through plain() to Plotly, which reads some tags and $formulas$.
const data = JSON.parse(document.getElementById("data").textContent);
const [plot, evidence, chooser, contrastChooser, search] = ["plot", "evidence", "community", "contrast", "search"].map((id) => document.getElementById(id));
const SHAPES = { measured: "circle", "predicted flux": "square", hidden: "diamond", "no usable values": "diamond" };
const ARROWS = { up: " ↑", down: " ↓", mixed: " ↑↓" };
const MOST_MATCHES = 30;
let picked = null;

const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("$", "&#36;");
const brief = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const fixed = (value) => (value === null ? "" : value.toFixed(2));
const small = (value) => (value === null ? "not tested" : value < 0.001 ? value.toExponential(1) : value.toPrecision(2));
const current = () => data.communities.find((each) => String(each.community) === chooser.value);
const titleOf = (each) => `${each.community}. ${each.name}`;
const contrastOf = (community) => contrastChooser.value || community.contrast;
const changeOf = (id, community) => data.contrasts.find((each) => each.name === contrastOf(community))?.changes[id];
const arrow = (change) => (change?.differential ? ARROWS[change.change] : "");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function link(text, href, dataset = {}) {
  const made = Object.assign(element("a", text), { href, rel: "noreferrer" });
  Object.assign(made.dataset, dataset);
  return made;
}

const outside = (links) => Object.entries(links).flatMap(([name, address]) => [" ", link(name, address)]);

function table(title, headings, rows) {
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  return rows.length ? [element("h4", title), element("table", row("th", headings), ...rows.map((each) => row("td", each)))] : [];
}

// A table with a row for each of these tests, in which those of the contrast that is drawn stand out.
function tableByContrast(title, headings, tests, cellsOf) {
  const parts = table(title, headings, tests.map(cellsOf));
  if (data.contrasts.length > 1) {
    tests.forEach((each, n) => parts[1].rows[n + 1].classList.toggle("shown", each.contrast === contrastOf(current())));
  }
  return parts;
}

function draw() {
  const shown = current() ? [current()] : data.communities;
  const isOverview = !current();
  const across = Math.ceil(Math.sqrt(shown.length));
  const lines = ["solid", "dot"].flatMap((dash) => [0, 1].map((lit) => ({
    x: [], y: [], mode: "lines", hoverinfo: "skip",
    line: { dash, color: lit ? "#5fc4a6" : dash === "dot" ? "#b8c0cc" : "#d5d9df", width: lit ? 1.4 : 0.7 },
  })));
  const points = [];
  const annotations = [];
  shown.forEach((community, number) => {
    const [left, top] = [(number % across) * 2.7, -Math.floor(number / across) * 2.9];
    const own = community.members.map((id, n) => ({ ...data.molecules[id], x: left + community.x[n], y: top + community.y[n], community }));
    [community.edges, community.alike].forEach((pairs, style) => {
      for (const ends of pairs) {
        const line = lines[2 * style + Number(ends.some((end) => own[end].id === picked))];
        for (const axis of "xy") line[axis].push(...ends.map((end) => own[end][axis]), null);
      }
    });
    points.push(...own);
    // Side by side, there is room for the contrast only if the study has several.
    const room = isOverview ? Math.floor(100 / across) : 56;
    const contrast = isOverview && data.contrasts.length < 2 ? "" : contrastOf(community);
    const grade = { finding: "", changed: "only changed" }[community.grade] ?? "lead";
    const text = [titleOf(community), [grade, contrast].filter(Boolean).join(", ")].filter(Boolean).map((each) => plain(brief(each, room))).join(isOverview ? "<br>" : ": ");
    annotations.push({ x: left, y: top + 1.1, yanchor: "bottom", text, showarrow: false, font: { size: isOverview ? 11 : 14 } });
  });
  const scale = isOverview ? 1.3 / across : 1;
  const nodes = {
    x: points.map((each) => each.x),
    y: points.map((each) => each.y),
    customdata: points.map((each) => [each.id, each.community.community]),
    mode: isOverview ? "markers" : "markers+text",
    text: points.map((each) => plain(brief(each.label, 20))),
    textposition: "bottom center",
    textfont: { size: 12, color: "#1c2430", weight: points.map((each) => (each.hub ? 700 : 400)), shadow: "0 0 3px #fff, 0 0 3px #fff" },
    hoverinfo: "text",
    hovertext: points.map((each) => `${plain(each.label)}${arrow(changeOf(each.id, each.community))}: ${fixed(each.score)}, ${each.basis}`),
    marker: {
      opacity: 1,
      size: points.map((each) => scale * (10 + 22 * each.score ** 2) * (SHAPES[each.basis] === "circle" ? 1 : 0.8)),
      symbol: points.map((each) => SHAPES[each.basis]),
      color: points.map((each) => changeOf(each.id, each.community)?.fill ?? each.fill),
      line: {
        color: points.map((each) => (each.id === picked ? "#009E73" : "#1c2430")),
        width: points.map((each) => (each.id === picked ? 5 : scale * (each.hub ? 2.2 : 0.8))),
      },
    },
  };
  const layout = {
    annotations, showlegend: false, dragmode: "pan", hovermode: "closest", uirevision: chooser.value || "all",
    margin: { l: 0, r: 0, t: 0, b: 0 },
    xaxis: { visible: false, range: [-1.25, (across - 1) * 2.7 + 1.25] },
    yaxis: { visible: false, range: [-(Math.ceil(shown.length / across) - 1) * 2.9 - 1.2, isOverview ? 1.9 : 1.25] },
  };
  const modeBarButtons = [["zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]];
  return Plotly.react(plot, [...lines, nodes], layout, { responsive: true, displaylogo: false, modeBarButtons, toImageButtonOptions: { format: "svg" } });
}

function describeCommunity() {
  const community = current();
  if (!community) {
    const text = data.communities.length ? "Click a molecule to open its community." : "The run has no community.";
    return evidence.replaceChildren(element("p", text));
  }
  evidence.replaceChildren(
    element("h3", titleOf(community)),
    element("p", element("b", community.verdict), ` (q: ${small(community.q_value)}): ${community.meaning}.`),
    element("p", `It has ${community.size} molecules, ${community.measured} of them measured.`),
    ...tableByContrast("Its change, and its differential members", ["Contrast", "Overall", "Grade", "Up", "Down", "q"], community.tests, (each) =>
      [each.contrast, each.direction ?? "", each.grade ?? "", each.up, each.down, small(each.q_value)]),
    ...table("Enriched pathways", ["Pathway", "Members", "q"], community.pathways.map((each) =>
      [element("span", each.name, ...outside(each.links)), each.overlap, small(each.q_value)])),
    element("p", "Click a molecule for its evidence. Drag to move the network."),
  );
}

function basisOf(molecule) {
  if (molecule.basis === "measured") return "It was measured, so its score is the rank of its own importance.";
  if (molecule.basis === "predicted flux") return "It was not measured. Its flux was predicted from mRNA, so the evidence is that its enzymes changed, not that it did.";
  if (molecule.kind === "metabolite" && data.lacks_metabolites) return "No metabolite was measured. The evidence is that its enzymes changed, not that it did, and its score could not be tested.";
  const start = "It has no usable measurement, so its score is the rank of a prediction. ";
  const isAsWalk = molecule.skill === "no better than a random walk";
  if (molecule.skill !== "skill shown" && !isAsWalk) {
    return `${start}Predictions for its kind ${molecule.skill === "no skill" ? "showed no skill" : "were not tested"}, so do not rely on it.`;
  }
  const walk = isAsWalk ? " A random walk did as well for its kind." : "";
  return `${start}Of held-out molecules predicted as high, ${Math.round(100 * molecule.hit_rate)}% proved to be in the top quarter; by chance 25% would.${walk}`;
}

function describeMolecule(molecule) {
  const community = current();
  const contrast = contrastOf(community);
  const roles = [molecule.kind, molecule.hub && "hub", molecule.seed && "seed"].filter(Boolean).join(", ");
  evidence.replaceChildren(
    element("h3", molecule.label),
    element("p", [molecule.name, molecule.id].filter(Boolean).join("; "), ...outside(molecule.links)),
    element("p", element("b", `Score ${molecule.score.toFixed(3)}`), `; ${roles}; in community ${molecule.communities.join(", ")}.`),
    element("p", `${titleOf(community)}: ${community.verdict}.`),
    element("p", basisOf(molecule)),
    ...(changeOf(molecule.id, community)?.change === "mixed" ? [element("p", element("b", `Its omics disagree in ${contrast}.`))] : []),
    ...tableByContrast("Its own tests", ["Omic", "Contrast", "log2 FC", "FDR"], molecule.effects, (each) => {
      const size = each.log2_fold_change === null ? `${fixed(each.effect_size)} SD` : fixed(each.log2_fold_change);
      return [each.omic, each.contrast, size + (each.differential ? ARROWS[each.direction] : ""), small(each.fdr)];
    }),
    ...table(`Its best measured neighbours${contrast && `, in ${contrast}`}`, ["Molecule", "Score", "Link and sources"], molecule.neighbours.map((each) =>
      [each.label + arrow(changeOf(each.other, community)), fixed(each.score),
        `${each.type.toLowerCase().replace("_", " ")}: ${each.sources.join(", ") || "through an EC number"}`])),
    element("p", element("code", "moda explain"), " shows what drives a prediction."),
  );
}

function show(community, id = null) {
  chooser.value = community;
  picked = id;
  id ? describeMolecule(data.molecules[id]) : describeCommunity();
  return draw();
}

function open(id, wanted) {
  const holder = [data.communities.find((each) => String(each.community) === wanted), current(), ...data.communities].find((each) => each?.members.includes(id));
  if (holder) show(holder.community, id);
  else evidence.replaceChildren(element("p", "Its community is not among those drawn; see moda communities."));
}

function find() {
  const text = search.value.trim().toLowerCase();
  if (!text) return show(chooser.value);
  const others = data.others.map(([id, symbol, name, score, basis]) => ({ id, symbol, name, score, basis }));
  const names = (each) => [each.symbol, each.name, each.id].map((name) => (name ?? "").toLowerCase());
  const found = [...Object.values(data.molecules), ...others].filter((each) => names(each).some((name) => name.includes(text)));
  const exact = found.filter((each) => names(each).includes(text));
  const best = exact.length ? exact : found;
  if (best.length === 1 && best[0].label) return open(best[0].id);
  const rows = [...new Set([...exact, ...found])].slice(0, MOST_MATCHES).map((each) => [
    element("span", each.label ? link(each.symbol, "#network", { molecule: each.id }) : element("b", each.symbol), ` ${each.name ?? ""}`),
    fixed(each.score), each.basis]);
  const none = data.complete ? "No molecule of the disease network or its communities matches." : "None of the best-scored molecules matches; scores.tsv has all.";
  evidence.replaceChildren(
    ...table(`${found.length} found`, ["Molecule", "Score", "Basis"], rows),
    element("p", found.length ? "Those without a link are in no community that is drawn." : none),
  );
}

function sort(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const value = (row) => row.cells[heading.cellIndex].dataset.value ?? row.cells[heading.cellIndex].textContent;
  const compare = (a, b) => (!a || !b ? !a - !b : sign * (isNaN(a - b) ? a.localeCompare(b, "en", { numeric: true }) : a - b));
  body.append(...[...body.rows].sort((a, b) => compare(value(a), value(b))));
  for (const each of heading.parentNode.cells) each.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

for (const each of data.communities) chooser.append(new Option(`${brief(titleOf(each), 70)}: ${each.verdict}`, each.community));
chooser.append(new Option("All of these, side by side", ""));
chooser.addEventListener("change", () => show(chooser.value));
contrastChooser.append(new Option("Its strongest contrast", ""), ...data.contrasts.map((each) => new Option(each.name, each.name)));
contrastChooser.addEventListener("change", () => show(chooser.value, picked));
search.addEventListener("input", find);
document.addEventListener("click", ({ target }) => {
  if (target.dataset?.molecule) open(target.dataset.molecule, target.dataset.community);
  else if (target.dataset?.community) show(target.dataset.community);
  else if (target.closest(".sortable th")) sort(target.closest("th"));
});
show(chooser.value).then(() => plot.on("plotly_click", ({ points }) => show(points[0].customdata[1], points[0].customdata[0])));
