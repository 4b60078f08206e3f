// Each tbody is one row with any rows folded into it, so they move together.
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const table = heading.closest("table");
    const byName = heading.cellIndex === 0;
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : byName;
    const sign = rising ? 1 : -1;

    const text = (body) => body.rows[0].cells[heading.cellIndex].textContent.trim();
    const value = (body) => parseFloat(text(body).replace(/[,<]/g, ""));
    const compare = (one, other) => {
      const [first, second] = [value(one), value(other)];
      if (byName || (isNaN(first) && isNaN(second))) {
        return sign * text(one).localeCompare(text(other), undefined, { numeric: true });
      }
      if (isNaN(first) || isNaN(second)) {
        return isNaN(first) ? 1 : -1; // a blank goes last either way
      }
      return sign * (first - second);
    };

    table.append(...[...table.tBodies].sort(compare));
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  });
}
