// The libraries and the data lie in the page compressed.
async function unpacked(id) {
  const packed = await fetch(`data:application/gzip;base64,${document.getElementById(id).textContent}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "text/javascript" } });
}

async function library(id) {
  return import(URL.createObjectURL(await (await unpacked(id)).blob()));
}

const [data, { jQuery }] = await Promise.all([unpacked("data").then((each) => each.json()), library("datatables")]);
