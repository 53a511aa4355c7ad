// Volcano plots, principal components and heat maps, by Plotly.
const SERIES = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"];
const LABELLED = 4;
const PLACES_AN_AXIS = 90;
const MISSING = -128;
const STEPS_A_DEVIATION = 10;
const MOST_IN_HEAT_MAP = 40;

let plotly = null;

async function plot(node, name, traces, layout) {
  await (plotly ??= library("plotly"));
  const config = {
    responsive: true,
    displaylogo: false,
    displayModeBar: true,
    modeBarButtons: [["zoomIn2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { format: "svg", filename: name },
  };
  const common = { showlegend: false, hovermode: "closest", font: { size: 12 }, margin: { l: 50, r: 10, t: 55, b: 45 } };
  return Plotly.react(node, traces, { ...common, ...layout }, config);
}

function addPlot(holder) {
  return holder.appendChild(Object.assign(element("div"), { className: "plot" }));
}

const titled = (text) => ({ text, font: { size: 13 }, x: 0.02, y: 0.94 });
const axis = (text) => ({ title: { text }, zeroline: false });

function volcano(rows) {
  const { omic, contrast, folds } = rows[0];
  const [width, height] = ["size", "p"].map((name) => rows.reduce((most, each) => Math.max(most, Math.abs(each[name])), 1e-9));
  const place = (each) => `${Math.round((each.size / width / 2) * PLACES_AN_AXIS)} ${Math.round((each.p / height) * PLACES_AN_AXIS)} ${each.differential}`;
  const shown = [...Map.groupBy(rows, place).values()].map((alike) => alike[0]);
  const label = (each) => plain(molecules.get(each.id).label);
  const sides = ["up", "down"].map((way) => rows.filter((each) => each.differential && each.direction === way));
  // Labels stand in a column on their side, so that they never cover each other.
  const annotations = sides.flatMap((side, number) => side.slice(0, LABELLED).map((each, rank) => ({
    x: each.size, y: each.p, text: plain(brief(molecules.get(each.id).label, 16)), font: { size: 10 }, bgcolor: "#ffffffc0",
    axref: "x", ayref: "y", ax: (number ? -1.35 : 1.35) * width, ay: height * (1.05 - 0.08 * rank),
    xanchor: number ? "left" : "right", arrowhead: 0, arrowwidth: 0.6, arrowcolor: "#8A8A8A",
  })));
  const trace = {
    x: shown.map((each) => each.size), y: shown.map((each) => each.p), mode: "markers",
    customdata: shown.map((each) => each.id), hovertext: shown.map(label), hoverinfo: "text+x",
    marker: { size: 5, color: shown.map((each) => (each.differential ? data.colours[each.direction][1] : "#CFCFCF")) },
  };
  const node = Object.assign(addPlot(part("volcanoes")), { role: "img" });
  node.dataset.contrast = contrast;
  const [up, down] = sides.map((each) => each.length.toLocaleString("en"));
  const title = titled(`${data.omics[omic]}, ${plain(brief(contrast, 30))}<br>${up} up, ${down} down`);
  const xaxis = { ...axis(folds ? "log2 fold change" : "Change, in SD"), range: [-1.4 * width, 1.4 * width] };
  return plot(node, "volcano", [trace], { title, annotations, xaxis, yaxis: { ...axis("-log10 p"), range: [0, 1.12 * height] } })
    .then(() => node.on("plotly_click", ({ points }) => (location.hash = new URLSearchParams({ molecule: points[0].customdata }))));
}

function components(rows) {
  const traces = [...Map.groupBy(rows, (each) => each.group)].map(([group, own], number) => ({
    x: own.map((each) => each.pc1), y: own.map((each) => each.pc2), name: plain(brief(group, 24)), mode: "markers",
    hoverinfo: "name", marker: { size: 7, opacity: 0.75, color: SERIES[number % SERIES.length] },
  }));
  const [xaxis, yaxis] = [1, 2].map((each) => axis(`PC${each} (${Math.round(100 * rows[0][`pc${each}_share`])}%)`));
  const layout = { title: titled(`${data.omics[rows[0].omic]}: principal components`), xaxis, yaxis, showlegend: true, legend: { orientation: "h", y: -0.25 } };
  return plot(addPlot(part("components")), "components", traces, layout);
}

function drawMeasurements() {
  const tested = effects.filter((each) => each.p !== null);
  const volcanoes = [...Map.groupBy(tested, (each) => `${each.omic} ${each.contrast}`)].sort().map(([, rows]) => volcano(rows));
  return Promise.all([...volcanoes, ...[...Map.groupBy(rowsOf(data.components), (each) => each.omic).values()].map(components)]);
}

function heatMap(rows, contrast) {
  const { omic, lower_samples: lower, samples } = rows[0];
  const labels = rows.map((each) => plain(brief(molecules.get(each.id).label, 20)));
  const trace = {
    type: "heatmap", z: rows.map((each) => each.samples.map((steps) => (steps === MISSING ? null : steps / STEPS_A_DEVIATION))),
    text: labels.map((label) => samples.map(() => label)), hovertemplate: "%{text}: %{z} SD<extra></extra>",
    zmin: -2.5, zmax: 2.5, colorscale: [[0, "#0072B2"], [0.5, "#F7F7F7"], [1, "#D55E00"]], colorbar: { thickness: 8, title: { text: "SD" } },
  };
  const node = addPlot(part("heat"));
  node.style.height = `${100 + 15 * rows.length}px`;
  const middles = [(lower - 1) / 2, (lower + samples.length - 1) / 2];
  return plot(node, "heat-map", [trace], {
    title: { ...titled(data.omics[omic]), y: 1, yanchor: "top", pad: { t: 12 } },
    margin: { l: 10, r: 10, t: 40, b: 30 },
    xaxis: { tickvals: middles, ticktext: data.sides[contrast].map(plain), ticks: "", showgrid: false, zeroline: false },
    yaxis: { tickvals: labels.map((_, row) => row), ticktext: labels, autorange: "reversed", automargin: true, ticks: "", tickfont: { size: 10 }, showgrid: false, zeroline: false },
    plot_bgcolor: "#B8B8B8",
    shapes: [{ type: "line", x0: lower - 0.5, x1: lower - 0.5, yref: "paper", y0: 0, y1: 1, line: { width: 2 } }],
  });
}

function drawHeatMaps(community, contrast) {
  for (const old of part("heat").querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
  part("heat").replaceChildren();
  const rows = community.members.flatMap(samplesOf).filter((each) => each.contrast === contrast);
  const omics = [...Map.groupBy(rows, (each) => each.omic).values()];
  const drawn = omics.map((own) => heatMap(own.slice(0, MOST_IN_HEAT_MAP), contrast));
  if (rows.length) {
    const others = omics.reduce((sum, own) => sum + Math.max(own.length - MOST_IN_HEAT_MAP, 0), 0);
    const text = "A row per member, the leaders first, in standard deviations from its mean. A column is a patient; at most 60 of each side are shown. Grey is missing.";
    part("heat").append(note(text), ...more(others, " members"));
  }
  return Promise.all(drawn);
}
