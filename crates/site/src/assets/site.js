// Conveniences for every page: sorting, filtering, copying and chart read-outs. Pages are complete
// without them, so the controls are added or revealed here.
"use strict";

(() => {
  /** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
  const all = (selector, within = document) => [
    .../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector)),
  ];
  const parameters = new URLSearchParams(location.search);

  /** Keeps a choice in the address, so that a view can be shared.
   * @param {string} name @param {string} value */
  function remember(name, value) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
    const address = new URL(location.href);
    address.search = String(parameters);
    history.replaceState(null, "", address);
  }

  /** @param {string} text @param {() => void} action */
  function button(text, action) {
    const made = Object.assign(document.createElement("button"), { type: "button" });
    made.append(text);
    made.addEventListener("click", action);
    return made;
  }

  /** @param {HTMLTableElement} table */
  function makeSortable(table) {
    const headers = [...table.rows[0].cells];
    const body = table.tBodies[0];
    const ranked = [...body.rows];
    /** @param {HTMLTableCellElement} header @param {boolean} descending */
    const sort = (header, descending) => {
      const numeric = header.classList.contains("n");
      const keyed = ranked.map((row) => {
        const cell = row.cells[header.cellIndex];
        return { row, key: (numeric ? cell.dataset.v : cell.textContent?.trim()) ?? "" };
      });
      keyed.sort((a, b) => {
        // What was not measured is not zero: it goes last either way.
        if (!a.key || !b.key) return Number(!a.key) - Number(!b.key);
        const order = numeric ? Number(a.key) - Number(b.key) : a.key.localeCompare(b.key, "en");
        return descending ? -order : order;
      });
      body.append(...keyed.map(({ row }) => row));
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    };
    for (const header of headers) {
      const name = header.dataset.sort;
      if (!name) continue;
      const largestFirst = header.classList.contains("n") && name !== "rank";
      const control = button(header.textContent ?? "", () => {
        const now = header.getAttribute("aria-sort");
        const descending = now ? now === "ascending" : largestFirst;
        sort(header, descending);
        remember("sort", (descending ? "-" : "") + name);
      });
      header.replaceChildren(control);
      const asked = parameters.get("sort");
      if (asked === name || asked === `-${name}`) sort(header, asked !== name);
    }
  }

  /** Each select matches the `data-` attribute of its name; a text box matches the words.
   * @param {HTMLElement} controls */
  function makeFilter(controls) {
    const items = all(controls.dataset.filter ?? "");
    const fields = /** @type {HTMLInputElement[]} */ (all("input, select", controls));
    const [tally] = all("output", controls);
    const apply = () => {
      for (const item of items) {
        item.hidden = !fields.every(({ name, type, value }) => {
          if (!value) return true;
          if (type !== "search") return item.dataset[name] === value;
          const text = item.textContent?.toLowerCase() ?? "";
          return value.toLowerCase().split(" ").every((word) => text.includes(word));
        });
      }
      const shown = items.filter((item) => !item.hidden).length;
      tally.textContent = `${shown.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
    };
    for (const field of fields) {
      field.value = parameters.get(field.name) ?? "";
      field.addEventListener("input", () => {
        apply();
        remember(field.name, field.value);
      });
    }
    controls.hidden = false;
    apply();
  }

  /** @param {HTMLElement} block */
  function makeCopyable(block) {
    const control = button("Copy", async () => {
      try {
        await navigator.clipboard.writeText(block.textContent ?? "");
        control.textContent = "Copied";
      } catch {
        getSelection()?.selectAllChildren(block);
        control.textContent = "Selected";
      }
      setTimeout(() => (control.textContent = "Copy"), 2000);
    });
    control.className = "copier";
    control.ariaLive = "polite";
    block.before(control);
  }

  /** Shows the day and value under the pointer. @param {HTMLElement} chart */
  function makeReadable(chart) {
    const values = (chart.dataset.values ?? "").split(",");
    const [plot] = all("svg", chart);
    const readout = Object.assign(document.createElement("span"), { className: "readout" });
    chart.firstElementChild?.append(readout);
    plot.addEventListener("pointermove", ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      const along = Math.floor(((clientX - left) / width) * values.length);
      const at = Math.max(0, Math.min(values.length - 1, along));
      const day = new Date(Date.parse(chart.dataset.from ?? "") + at * 86_400_000);
      const value = values[at] ? Number(values[at]).toLocaleString("en") : "not measured";
      const date = day.toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
      readout.textContent = `${date}: ${value}`;
    });
    plot.addEventListener("pointerleave", () => readout.replaceChildren());
  }

  /** Opens what the address points at: `#tool=NAME`, or an element's id. */
  function reveal() {
    const tool = new URLSearchParams(location.hash.slice(1)).get("tool");
    const target = tool
      ? all(".tools summary > code").find((name) => name.textContent === tool)
      : document.getElementById(location.hash.slice(1));
    const folded = target?.closest("details");
    if (!folded) return;
    folded.open = true;
    folded.scrollIntoView();
  }

  all("table.sortable").forEach((table) => makeSortable(/** @type {HTMLTableElement} */ (table)));
  all("[data-filter]").forEach(makeFilter);
  all("pre.copy").forEach(makeCopyable);
  all(".chart[data-values]").forEach(makeReadable);
  addEventListener("hashchange", reveal);
  reveal();

  addEventListener("keydown", (event) => {
    const typing = document.activeElement?.matches("input, select");
    if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    all("input[name=q]")[0]?.focus();
  });
})();
