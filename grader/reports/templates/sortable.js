const table = document.getElementById("students");
const body = table.tBodies[0];
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const isNumber = heading.classList.contains("number");
    const keyed = Array.from(body.rows, (row) => {
      const text = row.cells[heading.cellIndex].textContent;
      return [isNumber ? Number(text || -1) : text, row];
    });
    keyed.sort(([a], [b]) => direction * (isNumber ? a - b : inOrder(a, b)));
    body.replaceChildren(); // emptied at once, since taking rows out one by one is slow
    body.append(...keyed.map(([, row]) => row));
  });
}

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = plain(event.target.value);
  for (const row of body.rows) row.hidden = !plain(row.textContent).includes(wanted);
});
