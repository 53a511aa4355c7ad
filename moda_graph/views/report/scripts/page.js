// The address says which community or molecule is shown, so that Back and bookmarks work.
const hasNetwork = Boolean(part("explorer") && data.communities.length);

async function follow() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (molecules.has(wanted.get("molecule"))) {
    part("search").value = "";
    part("matches").replaceChildren();
    showMolecule(molecules.get(wanted.get("molecule")));
    part("lookup").scrollIntoView();
  } else if (hasNetwork && (wanted.has("community") || !location.hash)) {
    await showCommunity(communityOf(wanted.get("community")) ?? data.communities[0]);
    if (wanted.has("community")) part("explorer").scrollIntoView();
  }
}

function switchContrast() {
  const contrast = part("contrast").value;
  for (const node of document.querySelectorAll("li[data-contrast], .plot[data-contrast]")) node.hidden = !belongs(node, contrast);
  filterListings(contrast);
  if (hasNetwork) showCommunity(shownCommunity());
}

part("contrast").addEventListener("change", switchContrast);
part("search").addEventListener("input", ({ target }) => find(target.value));
addEventListener("hashchange", follow);
document.body.dataset.state = "interactive";

if (hasNetwork) {
  part("community").append(...data.communities.map((each) => new Option(`${brief(titleOf(each), 70)}: ${each.verdict}`, each.community)));
  part("community").addEventListener("change", ({ target }) => (location.hash = `community=${target.value}`));
  await showCommunity(data.communities[0]);
  part("network").on("plotly_click", ({ points }) => pick(shownCommunity().members[points[0].pointIndex]));
  part("network").on("plotly_afterplot", makeReachable);
  makeReachable();
}
await new Promise((resolve) => setTimeout(resolve));
await drawMeasurements();
if (location.hash.includes("=")) await follow();
document.body.dataset.state = "drawn";
