// The header is on every page, so it also serves the buttons that any page may hold:
//   <button data-download="api/v1/...">,  <button data-tab="Data">  and  <button data-compare='{...}'>
// A download with keys in it has `data-warning`, and may offer one without as `data-instead` and `data-instead-label`.
const { api, cardForm, el, explain, identity, storage, mainButton, openDialog, ownLinkField, request, signIn } = window.seedui;

function askForPassword() {
  const password = el("input", { type: "password", name: "password", autofocus: true, autocomplete: "current-password" });
  const submit = async () => {
    await signIn(password.value);
    dialog.close();
    dispatchEvent(new Event("seedui:signed-in"));
    trigger("input", { first: true, tab: "" });
  };
  const field = el("label", { class: "s-field" }, "Password", password);
  const dialog = openDialog("Sign in as the owner", cardForm(submit, field, mainButton("Sign in")));
}

async function signOut() {
  try {
    await api("sign-out", { body: {} });
  } catch (error) {
    return openDialog("You are still signed in", el("p", {}, explain(error)));
  }
  storage.remove("owner");
  leaveOwnersPages();
}

function askToSignOut(ownPerson) {
  const text = el("p", {}, "The owner's link stops working too. The app prints a new one in its terminal.");
  openDialog("Sign out", cardForm(signOut, text, ownPerson && ownLinkField(), mainButton("Sign out")));
}

function leaveOwnersPages() {
  // Or the next person at this browser would answer as the owner.
  if (element.querySelector("[data-own-person]")) identity.become(null);
  location.reload();
}

function warnOfKeys(title, { download: path, warning, instead, insteadLabel }) {
  const choice = (label, look, chosen) => {
    const onclick = async () => {
      dialog.close();
      await download(chosen);
      if (chosen === path) dispatchEvent(new Event("seedui:looked"));
    };
    return el("button", { type: "button", class: `s-button ${look}`, onclick }, label);
  };
  const choices = [instead && choice(insteadLabel, "s-primary", instead), choice("Download everything", "s-danger", path)];
  const dialog = openDialog(title, el("p", { class: "s-text" }, warning), el("div", { class: "s-row" }, ...choices));
}

const preparing = new Set();

async function download(path) {
  if (preparing.has(path)) return;
  preparing.add(path);
  const name = path.split("?")[0].split("/").pop();
  const notice = el("p", { class: "s s-working", role: "status" }, `Preparing ${name}…`);
  document.body.append(notice);
  try {
    const url = URL.createObjectURL(await (await request(path, { seconds: 600 })).blob());
    el("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  } catch (error) {
    openDialog("The download failed", el("p", {}, explain(error)));
  } finally {
    preparing.delete(path);
    notice.remove();
  }
}

document.addEventListener("click", (event) => {
  const data = event.target.closest?.("button")?.dataset ?? {};
  if (data.warning) warnOfKeys(event.target.textContent, data);
  else if (data.download) download(data.download);
  if (data.compare) trigger("submit", JSON.parse(data.compare));
  if (data.tab) trigger("input", { first: true, tab: data.tab });
  if ("signIn" in data) askForPassword();
  if ("endsLink" in data) askToSignOut("ownPerson" in data);
  else if ("signOut" in data) signOut();
});

// What a viewer may see changes when they finish, and a storage warning can come at any time.
const refresh = () => trigger("input", { first: false });
addEventListener("seedui:finished", refresh);
addEventListener("seedui:credited", refresh);
addEventListener("seedui:launched", refresh);
identity.addEventListener("change", refresh);
// Once a study is launched the bare address is the annotators', and a reload must not take the owner there.
new MutationObserver(() => {
  const url = new URL(location.href);
  if (!element.querySelector("[data-owner][data-in-study]") || url.searchParams.has("owner")) return;
  url.searchParams.set("owner", "");
  history.replaceState(history.state, "", url);
}).observe(element, { subtree: true, childList: true, attributes: true });
// A sign-in is the browser's, so its other windows follow.
addEventListener("storage", ({ key, newValue }) => {
  if (key === `${storage.prefix}owner`) (newValue ? refresh : leaveOwnersPages)();
});
let seen;
setInterval(async () => {
  if (document.hidden || !element.querySelector("[data-owner]")) return;
  // The check of health finds a fault of the storage, which is then news. So is a lost server: the event raises the notice.
  const news = JSON.stringify([await api("health").catch(() => null), await api("news").catch(() => null)]);
  if (news !== seen) refresh();
  seen = news;
}, 10_000);
trigger("input", { first: true, tab: history.state?.tab ?? "" });

// The open tab lasts over a reload, and not to a new visit.
new MutationObserver(() => {
  const tab = document.querySelector("#pages [role=tab][aria-selected=true]")?.dataset.tabId;
  if (tab && tab !== history.state?.tab) history.replaceState({ ...history.state, tab }, "");
}).observe(document.body, { subtree: true, attributeFilter: ["aria-selected"] });
