const RETRY_MS = 1000;

// Rows not yet acknowledged. Each has a storage key of its own, so two tabs never overwrite
// each other, under the project and the person, so it is never stored as anybody else's.
class Outbox {
  constructor(prefix, post, changed) {
    Object.assign(this, { prefix, post, changed, rows: new Map(), trouble: "" });
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    const rows = stored.map((key) => JSON.parse(localStorage[key])).sort((a, b) => a.at - b.at);
    for (const row of rows) this.rows.set(row.id, row);
    this.send();
  }

  get waiting() { return [...this.rows.values()].filter((row) => !row.refused); }
  get refused() { return [...this.rows.values()].filter((row) => row.refused); }

  put(row) {
    this.rows.set(row.id, row);
    try {
      localStorage[this.prefix + row.id] = JSON.stringify(row);
    } catch {
      this.trouble = "The browser's storage is full, so keep this tab open.";
    }
    this.send();
  }

  drop(id) {
    this.rows.delete(id);
    localStorage.removeItem(this.prefix + id);
  }

  async send() {
    if (this.sending) return;
    this.sending = true;
    while (this.waiting.length) {
      const rows = this.waiting.slice(0, 100).map(({ card, ...row }) => row);
      try {
        const { saved, refused } = await this.post("decisions", { rows });
        saved.forEach((id) => this.drop(id));
        for (const [id, why] of Object.entries(refused)) this.put({ ...this.rows.get(id), refused: why });
        this.trouble = "";
        this.changed(true);
      } catch (error) {
        this.trouble = error.message;
        this.changed(false);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    this.sending = false;
  }
}
