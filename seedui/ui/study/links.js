// A running study's links. Only the browser knows the address that it came by, so it decides who else can open them.
const { api, el, explain } = window.seedui;
const THIS_COMPUTER = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const THIS_NETWORK = /^((10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|[^.:]+|.*\.(local|lan|internal)|\[f[cde].*\])$/;
let shown = "";

function copyField(label, text, rows = 1) {
  const input = rows > 1 ? el("textarea", { rows, readonly: true }) : el("input", { type: "text", readonly: true });
  input.value = text;
  const copy = () => {
    input.select();
    // The newer clipboard call is refused on plain http and in a Space's frame.
    copier.textContent = document.execCommand("copy") ? "✓ Copied" : "Copy it by hand";
    setTimeout(() => (copier.textContent = "Copy"), 2000);
  };
  const copier = el("button", { type: "button", class: "s-button", onclick: copy }, "Copy");
  return el("div", { class: "s-copy" }, el("div", { class: "s-setting" }, el("label", { class: "s-field" }, label, input)), copier);
}

function shareWay() {
  const said = el("p", { role: "status" }, "It goes through Gradio's servers, and lasts while the app runs, for a week at most.");
  const share = async () => {
    sharer.disabled = true;
    try {
      await api("actions", { body: { action: "share" }, seconds: 120 });
      dispatchEvent(new Event("seedui:acted"));
    } catch (error) {
      Object.assign(said, { textContent: `✗ ${explain(error)}`, className: "s-bad" });
      sharer.disabled = false;
    }
  };
  const sharer = el("button", { type: "button", class: "s-button", onclick: share }, "Get a public link");
  return el("div", { class: "s-row" }, sharer, said);
}

function spaceWay({ on_space: command, needs_zip }) {
  const files = needs_zip ? "study.toml below and questions.zip on the Data tab" : "study.toml below";
  const line = copyField("Command for a Space", `${command} OWNER/NAME`, 2);
  const name = el("input", { type: "text", placeholder: "OWNER/NAME" });
  name.oninput = () => (line.querySelector("textarea").value = `${command} ${name.value.replace(/[^\w./-]/g, "") || "OWNER/NAME"}`);
  return [
    el("p", {}, `For a link that lasts, put the study on a Hugging Face Space. Download ${files}, into seedui's folder, and run this there. The Space starts with no answers.`),
    el("div", { class: "s-setting" }, el("label", { class: "s-field" }, "Your account and a name for the Space", name)),
    line,
  ];
}

function waysOut(address, hostname) {
  const alone = THIS_COMPUTER.test(hostname);
  if (!alone && !THIS_NETWORK.test(hostname)) return [];
  const port = location.port && ` --port ${location.port}`;
  const network = [
    el("p", {}, `For people on your own network, stop the app and start it like this. Then put this computer's name in the link, in place of ${hostname}.`),
    copyField("Command for your network", address.on_network + port, 2),
  ];
  return [
    el("p", { class: "s s-banner", "data-testid": "unreachable" }, alone ? "Nobody else can open this address: it works on this computer alone." : "Only people on your own network can open this address."),
    address.can_share && shareWay(),
    el("details", {}, el("summary", {}, "Other ways to reach annotators"), el("div", { class: "s-stack" }, ...(alone ? network : []), ...spaceWay(address))),
  ];
}

addEventListener("seedui:address", ({ detail: address }) => {
  if (!address || JSON.stringify(address) === shown) return;
  shown = JSON.stringify(address);
  const full = (link) => new URL(link, location.href);
  const links = Object.entries(address.links).map(([label, link]) => copyField(label, full(link).href));
  const own = el("p", { class: "s-muted s-text" }, `To come back to this page, bookmark ${full("owner")}`);
  const byInvitation = !links.length && el("p", {}, "Each annotator needs a link of their own: press Invite below.");
  const card = el("section", { class: "s s-card s-launch", "data-testid": "study-links" }, ...links, byInvitation, ...waysOut(address, full(address.base).hostname), own);
  element.querySelector(".s-launch")?.remove();
  element.append(card);
});
