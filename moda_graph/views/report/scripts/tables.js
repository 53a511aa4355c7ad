// The listings, by DataTables.
const ROWS_A_PAGE = 10;
const ROWS_IN_PRINT = 60;

const listings = [...document.querySelectorAll("table.listing")].map((listing) => {
  // On a narrow screen a row becomes a card, and each cell needs its own heading.
  const headings = [...listing.tHead.rows[0].cells].map((each) => each.textContent);
  for (const cell of listing.querySelectorAll("td")) cell.dataset.label = headings[cell.cellIndex];
  const download = { extend: "csvHtml5", text: "Download", filename: listing.dataset.name, bom: true, exportOptions: { escapeExcelFormula: true } };
  return jQuery(listing).DataTable({
    order: [],
    autoWidth: false,
    pageLength: ROWS_A_PAGE,
    language: { search: "Filter" },
    layout: { topStart: "search", topEnd: { buttons: [download] }, bottomEnd: { paging: { buttons: 5, firstLast: false } } },
  });
});

const belongs = (node, contrast) => !contrast || !node.dataset.contrast || node.dataset.contrast === contrast;

function filterListings(contrast) {
  for (const listing of listings) {
    listing.search.fixed("contrast", (_text, _cells, row) => belongs(listing.row(row).node(), contrast)).draw();
  }
}

for (const [moment, rows] of [["beforeprint", ROWS_IN_PRINT], ["afterprint", ROWS_A_PAGE]]) {
  addEventListener(moment, () => listings.forEach((each) => each.page.len(rows).draw()));
}
