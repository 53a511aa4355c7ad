// The run's data, indexed.
function rowsOf(table) {
  const columns = Object.entries(table);
  return (columns[0]?.[1] ?? []).map((_, position) => {
    const row = {};
    for (const [name, values] of columns) row[name] = values[position];
    return row;
  });
}

function byId(rows) {
  const groups = Map.groupBy(rows, (each) => each.id);
  return (id) => groups.get(id) ?? [];
}

const molecules = new Map(rowsOf(data.molecules).map((each) => [each.id, each]));
const effects = rowsOf(data.effects);
const effectsOf = byId(effects);
const [predictionsOf, causesOf, neighboursOf, samplesOf] = [data.predictions, data.causes, data.neighbours, data.samples].map((each) => byId(rowsOf(each)));
const communityOf = (number) => data.communities.find((each) => each.community === Number(number));

// A differential effect goes before one that is not, and predicted flux counts only without a measurement.
function changeOf(id, contrast) {
  const tested = effectsOf(id).filter((each) => each.contrast === contrast && each.direction);
  const own = tested.some((each) => each.omic !== "flux") ? tested.filter((each) => each.omic !== "flux") : tested;
  const ways = new Set(own.filter((each) => each.differential).map((each) => each.direction));
  return own.length ? { way: ways.size > 1 ? "mixed" : ([...ways][0] ?? own[0].direction), differential: ways.size > 0 } : null;
}

function arrowOf(id, contrast) {
  const change = changeOf(id, contrast);
  return change?.differential ? data.arrows[change.way] : "";
}
