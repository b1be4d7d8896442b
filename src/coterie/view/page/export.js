// Taking the table or the map out of the page.

// As in io/output/cells.py, an apostrophe keeps a spreadsheet from running a name as a formula.
const FORMULA = /^(?![+-][0-9]+(\.[0-9]+)?$)([\s']*[=+@-]|'*[\t\r])/;

function delimited(rows, separator) {
  const field = (value) => (typeof value === "string" ? `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"` : value ?? "");
  return rows.map((row) => `${row.map(field).join(separator)}\r\n`).join("");
}

function download(blob, ending) {
  const name = titleOf(place.item).replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 60) || "report";
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The byte order mark tells Excel that the file is UTF-8.
const downloadTable = (rows) => download(new Blob(["\ufeff", delimited(rows, ",")], { type: "text/csv" }), "csv");

// navigator.clipboard is missing where the page is served without HTTPS, and the copy event is not.
function copyTable(rows) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", delimited(rows, "\t"));
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  byId("copied").textContent = copied ? `Copied ${counted(rows.length - 1, "row")}.` : "The browser did not allow copying.";
}

async function downloadMap() {
  const text = new XMLSerializer().serializeToString(byId("map").firstChild);
  const picture = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await picture.decode();
  const canvas = element("canvas", { width: 2 * picture.width, height: 2 * picture.height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, "png"));
}
