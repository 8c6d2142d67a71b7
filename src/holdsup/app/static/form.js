// A tool's controls: their values, which of them apply, and the messages beside them.

const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "yes" : "no") : control.value);
const termsOf = (input) => input.value.split(/\+(?=(?:[^`]*`[^`]*`)*[^`]*$)/).map((term) => term.trim()).filter(Boolean);

export class Form {
  constructor(page) {
    this.page = page;
    this.element = page.querySelector("form");
    this.preset = this.examplePreset();
    this.refresh();
  }

  values() {
    const sent = [...this.element.elements].filter(
      (control) => control.name && !("table" in control.dataset) && (control.type !== "radio" || control.checked),
    );
    return Object.fromEntries(sent.map((control) => [control.name, valueOf(control)]));
  }

  set(values) {
    for (const [name, value] of Object.entries(values)) {
      const control = this.element.elements.namedItem(name);
      if (control.dataset?.offers && ![...control.options].some((option) => option.value === value)) {
        control.add(new Option(value, value));
      }
      if (control.type === "checkbox") control.checked = value === "yes";
      else control.value = value;
    }
    this.refresh();
  }

  // For each table field, the control that now holds its file or cells, if one does.
  tables() {
    const values = this.values();
    return [...this.element.querySelectorAll(".table-field")].map(({ dataset: { field } }) => {
      const control = this.element.elements.namedItem(`${field}:${values[field]}`);
      return [field, control && "table" in control.dataset ? control : null];
    });
  }

  examplePreset() {
    const menu = this.element.querySelector("[data-examples]");
    const isChosen = menu && this.values()[menu.closest("[data-field]").dataset.field] === "example";
    return isChosen ? JSON.parse(menu.selectedOptions[0].dataset.preset) : {};
  }

  // An example brings its own settings, which must not linger over the visitor's data.
  followExample() {
    const values = this.values();
    const untouched = Object.keys(this.preset).filter((name) => values[name] === this.preset[name]);
    this.preset = this.examplePreset();
    this.set({ ...Object.fromEntries(untouched.map((name) => [name, ""])), ...this.preset });
  }

  refresh() {
    const values = this.values();
    for (const part of this.element.querySelectorAll("[data-when]")) {
      part.hidden = values[part.dataset.when] !== part.dataset.is;
    }
    // A folded setting still counts, so its fold says that it is there.
    for (const fold of this.element.querySelectorAll("details")) {
      const changed = [...fold.querySelectorAll("[data-blank]")].filter((one) => valueOf(one) !== one.dataset.blank);
      const count = changed.length + fold.querySelectorAll("[type=radio]:checked:not([value=none])").length;
      fold.querySelector(".count").textContent = count ? `${count} set` : "";
    }
    for (const chip of this.element.querySelectorAll(".chips button")) {
      chip.ariaPressed = termsOf(chip.parentElement.previousElementSibling).includes(chip.textContent);
    }
  }

  offer(offers) {
    if (JSON.stringify(offers) === this.offered) return;
    this.offered = JSON.stringify(offers);
    for (const menu of this.element.querySelectorAll("[data-offers]")) {
      const chosen = menu.value;
      const names = new Set([...offers[menu.dataset.offers], chosen].filter(Boolean));
      menu.replaceChildren(menu.options[0], ...[...names].map((name) => new Option(name, name)));
      menu.value = chosen;
    }
    for (const chips of this.element.querySelectorAll(".chips")) {
      chips.replaceChildren(...offers.terms.map((term) => chip(term, chips.previousElementSibling)));
    }
    this.refresh();
  }

  showPreview(html) {
    const holder = this.page.querySelector("[data-preview]");
    // A hidden preview keeps the visitor's choices of columns for the next file.
    holder.parentElement.hidden = !html;
    if (!html || html === this.previewed) return;
    this.previewed = html;
    const focused = holder.contains(document.activeElement) && document.activeElement.name;
    const scrolled = holder.querySelector(".scroll")?.scrollLeft ?? 0;
    holder.innerHTML = html;
    holder.querySelector(".scroll")?.scrollTo(scrolled, 0);
    if (focused) this.element.elements.namedItem(focused)?.focus();
  }

  // Gives the control to mend, if the field has one in view.
  complain(name, text) {
    const named = (wanted) => [...this.page.querySelectorAll("[data-field]")].find((one) => one.dataset.field === wanted);
    const field = name === "columns" && named(name).hidden ? this.page.querySelector(".table-field") : named(name);
    if (!field) return null;
    Object.assign(field.querySelector(".error"), { textContent: text, hidden: false });
    if (field.closest("details")) field.closest("details").open = true;
    const controls = [...field.querySelectorAll("input:not([type=radio]), select, textarea")];
    const control = controls.find((one) => !one.closest("[hidden]"));
    if (control && name !== "columns") control.ariaInvalid = true;
    return control;
  }

  forgive() {
    for (const message of this.page.querySelectorAll(".error")) Object.assign(message, { textContent: "", hidden: true });
    for (const control of this.page.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
  }
}

function chip(term, input) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: term });
  button.addEventListener("click", () => {
    const terms = termsOf(input);
    input.value = (terms.includes(term) ? terms.filter((other) => other !== term) : [...terms, term]).join(" + ");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return button;
}
