// Names reach the page only as text nodes, or through plain() to Plotly, which reads some tags and $formulas$.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("$", "&#36;");
const brief = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const fixed = (value) => (value === null || value === undefined ? "" : value.toFixed(2));
const small = (value) => (value === null ? "" : value < 0.001 ? value.toExponential(1) : value.toPrecision(2));
const part = (id) => document.getElementById(id);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const link = (text, href) => Object.assign(element("a", text), { href, rel: "noreferrer" });
const note = (...children) => Object.assign(element("p", ...children), { className: "note" });
const number = (text) => Object.assign(element("span", text), { className: "number" });
const more = (count, where) => (count > 0 ? [note(`And ${count.toLocaleString("en")} more${where}.`)] : []);

// Links to the databases that describe a molecule or a pathway.
function outside(id) {
  const [prefix, ...accession] = id.split(":");
  const address = (page) => page.replace("{}", encodeURIComponent(accession.join(":")));
  return Object.entries(data.pages[prefix] ?? {}).flatMap(([name, page]) => [" ", link(name, address(page))]);
}

function table(title, headings, rows) {
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  const made = Object.assign(element("table", row("th", headings), ...rows.map((each) => row("td", each))), { className: "plain" });
  return rows.length ? [element("h4", title), made] : [];
}
