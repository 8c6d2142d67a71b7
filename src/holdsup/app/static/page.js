// One page: a form, and the panels that answer it.

import { Form } from "./form.js";
import { Panel } from "./panel.js";
import { server } from "./server.js";

const TYPING_PAUSE_MS = 200;
const ADOPTED = "Taken over from the result. Some of it is in the folded sections.";

export class Page {
  // What the server holds for each table field: a File, pasted text, or null.
  sent = new Map();
  queue = Promise.resolve();

  constructor(element) {
    this.element = element;
    this.name = element.dataset.page;
    this.form = new Form(element);
    this.panels = [...element.querySelectorAll(".panel")].map((panel) => new Panel(panel, this.form));
    this.main = this.panels.at(-1);

    element.addEventListener("input", ({ target }) => this.edited(target));
    element.addEventListener("click", ({ target }) => {
      // Otherwise choosing the same file again, after mending it, would go unnoticed.
      if (target.matches("[type=file][data-table]") && target.value) {
        target.value = "";
        this.edited(target);
      }
      if (target.dataset.run) this.run(this.panels.find((panel) => panel.tool === target.dataset.run));
      if (target.dataset.adopt) this.load(target.dataset.adopt, ADOPTED, true);
    });
    this.form.element.addEventListener("submit", (event) => event.preventDefault());
    this.form.element.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target.type === "text" && !this.main.isLive) this.run(this.main);
    });
  }

  edited(control) {
    this.isEdited = true;
    const examples = this.element.querySelector("[data-load-example]");
    if (examples && control !== examples) examples.value = "";
    if ("load" in control.dataset) {
      if (control.files.length) this.load(control.files[0], `Loaded ${control.files[0].name}.`);
      control.value = "";
    } else if ("loadExample" in control.dataset) {
      if (control.value) this.load(`examples/${control.value}`, `Example: ${control.selectedOptions[0].dataset.credit}`);
    } else {
      const isFirstTable = control.closest(".table-field") === this.element.querySelector(".table-field");
      if (isFirstTable && control.matches("[type=radio], [data-examples]")) this.form.followExample();
      this.form.refresh();
      this.update(control.matches("[type=text], textarea") ? TYPING_PAUSE_MS : 0);
    }
  }

  update(delay = 0) {
    this.isStarted = Boolean(server.address);
    for (const panel of this.panels) panel.outdate(!server.address ? "offline" : panel.isLive ? "working" : "idle");
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(this.main, this.main.isLive ? "compute" : "preview"), delay);
  }

  run(panel, reveal = true) {
    if (!server.address) return;
    if (panel === this.main) clearTimeout(this.timer);
    panel.outdate("working");
    if (panel.isCompanion) panel.clear("working");
    if (reveal) this.reveal(panel);
    this.send(panel, "compute");
  }

  reveal(panel) {
    panel.element.focus({ preventScroll: true });
    const { top } = panel.element.getBoundingClientRect();
    if (top < 0 || top > innerHeight * 0.7) panel.element.scrollIntoView();
  }

  // One at a time, so that a request always follows its own tables.
  send(panel, action) {
    const { revision } = panel;
    const isCurrent = () => server.address && revision === panel.revision;
    this.queue = this.queue.then(async () => {
      for (const [field, control] of this.form.tables()) {
        if (!isCurrent()) return;
        const content = (control?.files ? control.files[0] : control?.value.trim() && control.value) || null;
        const isFirst = field === this.form.tables()[0][0];
        let problem = null;
        await this.upload(field, content).catch((error) => (problem = error.message));
        const isWanting = control && !content && !control.closest(".field").hidden;
        if (!(problem || isWanting) || !isCurrent()) continue;
        if (isFirst) this.form.showPreview("");
        this.form.forgive();
        return problem ? panel.fail(field, problem) : panel.clear("wanting");
      }
      if (isCurrent()) panel.state === "stopping" ? panel.clear("cancelled") : panel.ask(action);
    });
  }

  async upload(field, content) {
    if ((this.sent.get(field) ?? null) === content) return;
    const path = `${this.name}/upload/${field}`;
    this.sent.set(field, "unknown");
    if (content === null) await server.remove(path);
    else await server.put(path, content instanceof File ? content : new File([content], `pasted-${field}.tsv`));
    this.sent.set(field, content);
  }

  // Fills the form from a settings file, or from its address.
  async load(source, note, reveal = false) {
    const remark = this.element.querySelector("[data-loaded]");
    try {
      const file = source instanceof File ? source : new File([await (await server.fetch(source)).blob()], "file.toml");
      const values = await (await server.put(`${this.name}/load`, file)).json();
      this.form.set(values);
      this.form.element.scrollTo(0, 0);
      remark.textContent = note;
      if (values.further_keys) {
        remark.textContent += " What the form has no field for is under “Further keys”.";
        this.form.element.elements.further_keys.closest("details").open = true;
      }
      this.update();
      if (reveal) this.reveal(this.main);
    } catch (error) {
      remark.textContent = "";
      this.form.complain("load", error.message);
    }
  }

  open() {
    if (this.isStarted || !server.address) return;
    this.update();
    // Each page opens on its example's result, but the visitor's own long run never starts unasked.
    if (!this.main.isLive && !this.isEdited) this.run(this.main, false);
  }

  // The server has forgotten this visit, with its tables and results.
  disconnect() {
    this.sent.clear();
    this.isStarted = false;
    for (const panel of this.panels) panel.outdate("offline");
  }
}
