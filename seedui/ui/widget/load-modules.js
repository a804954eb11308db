/**
 * Runs ES modules whose text came with the page. Each gets a blob address, and its imports are pointed at those.
 * An import map would have to come before Gradio's own modules, and Safari had none before 16.4.
 * @param {Record<string, string>} sources By name, each after those that it imports. The last is the entry.
 */
export function loadModules(sources) {
  /** @type {Record<string, string>} */
  const addresses = {};
  let last = "";
  for (const [name, source] of Object.entries(sources)) {
    const linked = source.replace(/"seedui:([\w/-]+\.js)"/g, (_, imported) => `"${addresses[imported]}"`);
    const blob = new Blob([`${linked}\n//# sourceURL=seedui/${name}`], { type: "text/javascript" });
    last = addresses[name] = URL.createObjectURL(blob);
  }
  return import(last);
}
