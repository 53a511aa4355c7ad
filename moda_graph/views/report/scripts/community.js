// One community: its network, what is known of it or of the member that is picked, and its heat maps.
const SHAPES = { measured: "circle", "predicted flux": "square" };
let picked = null;

const titleOf = (community) => `${community.community}. ${community.name}`;
const shownCommunity = () => communityOf(part("community").value);
const contrastOf = (community) => part("contrast").value || community.contrast;

function fillOf(molecule, contrast) {
  const change = changeOf(molecule.id, contrast);
  return change ? data.colours[change.way][Number(change.differential)] : molecule.basis in SHAPES ? "#8A8A8A" : "#FFFFFF";
}

function linesOf(community) {
  return [["solid", community.edges], ["dot", community.alike]].flatMap(([dash, pairs]) => [false, true].map((isLit) => {
    const own = pairs.filter((ends) => ends.some((end) => community.members[end] === picked) === isLit);
    const [x, y] = [community.x, community.y].map((places) => own.flatMap(([from, to]) => [places[from], places[to], null]));
    return { x, y, mode: "lines", hoverinfo: "skip", line: { dash, color: isLit ? "#5fc4a6" : "#c4cad3", width: isLit ? 1.4 : 0.7 } };
  }));
}

function drawNetwork(community) {
  const contrast = contrastOf(community);
  const members = community.members.map((id) => molecules.get(id));
  const nodes = {
    x: community.x, y: community.y, mode: "markers+text", cliponaxis: false,
    text: members.map((each) => plain(brief(each.label, 20))), textposition: "bottom center",
    textfont: { size: 11, color: "#1c2430", weight: members.map((each) => (each.hub ? 700 : 400)), shadow: "0 0 3px #fff, 0 0 3px #fff" },
    hoverinfo: "text", hovertext: members.map((each) => plain(each.label) + arrowOf(each.id, contrast)),
    marker: {
      opacity: 1,
      size: members.map((each) => (each.hub ? 24 : 15)),
      symbol: members.map((each) => SHAPES[each.basis] ?? "diamond"),
      color: members.map((each) => fillOf(each, contrast)),
      line: { color: members.map((each) => (each.id === picked ? "#009E73" : "#1c2430")), width: members.map((each) => (each.id === picked ? 4 : 0.8)) },
    },
  };
  const hidden = { visible: false, range: [-1.3, 1.3] };
  return plot(part("network"), "community", [...linesOf(community), nodes], {
    title: { ...titled([titleOf(community), contrast].filter(Boolean).map((each) => plain(brief(each, 34))).join("<br>")), y: 0.96 },
    xaxis: hidden, yaxis: { ...hidden, range: [-1.15, 1.1] }, dragmode: "pan", uirevision: community.community, margin: { l: 0, r: 0, t: 50, b: 0 },
  });
}

// Plotly draws the points anew at every zoom, and gives them no place in the order of the Tab key.
function makeReachable() {
  const { members } = shownCommunity();
  part("network").querySelectorAll(".point").forEach((point) => {
    const id = members[point.__data__.i];
    Object.assign(point, { tabIndex: 0, role: "button", ariaLabel: molecules.get(id).label });
    point.onkeydown = ({ key }) => key === "Enter" && pick(id);
  });
}

function aboutCommunity(community) {
  return [
    element("h3", titleOf(community)),
    element("p", element("b", community.verdict), " (q ", number(small(community.q_value)), `): ${community.meaning}.`),
    element("p", `It has ${community.size} molecules, ${community.measured} of them measured. Pick one for its evidence.`),
    ...table("Its change, and its differential members", ["Contrast", "Overall", "Grade", "Up", "Down", "q"], community.tests.map((each) =>
      [each.contrast, each.direction ?? "", each.grade ?? "", each.up, each.down, number(small(each.q_value))])),
    ...table("Pathways that describe it", ["Pathway", "Members", "q"], community.pathways.map((each) =>
      [element("span", each.name, ...outside(each.pathway)), each.overlap, number(small(each.q_value))])),
    ...more(community.all_pathways - community.pathways.length, ": see moda pathways"),
  ];
}

function pick(id) {
  const community = shownCommunity();
  picked = id;
  part("evidence").replaceChildren(...(id ? portrait(molecules.get(id), contrastOf(community)) : aboutCommunity(community)));
  return drawNetwork(community);
}

function showCommunity(community) {
  part("community").value = community.community;
  return Promise.all([pick(null), drawHeatMaps(community, contrastOf(community))]);
}
