// The header is on every page, so it also serves the buttons that any page may hold:
//   <button data-download="api/v1/...">  and  <button data-compare='{...}'>
const { api, cardForm, el, explain, kept, mainButton, openDialog, request } = window.seedui;

function signIn() {
  const password = el("input", { type: "password", name: "password", autofocus: true, autocomplete: "current-password" });
  const submit = async () => {
    kept.set("owner", (await api("sign-in", { body: { password: password.value } })).owner_token);
    dialog.close();
    trigger("input", { first: true });
  };
  const field = el("label", { class: "s-field" }, "Password", password);
  const dialog = openDialog("Sign in as the owner", cardForm(submit, field, mainButton("Sign in")));
}

async function download(path) {
  try {
    const url = URL.createObjectURL(await (await request(path, { seconds: 600 })).blob());
    el("a", { href: url, download: path.split("/").pop() }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  } catch (error) {
    openDialog("The download failed", el("p", {}, explain(error)));
  }
}

document.addEventListener("click", (event) => {
  const data = event.target.closest?.("button")?.dataset ?? {};
  if (data.download) download(data.download);
  if (data.compare) trigger("submit", JSON.parse(data.compare));
  if ("signIn" in data) signIn();
  if ("signOut" in data) {
    kept.remove("owner");
    location.reload();
  }
});

// What a viewer may see changes when they finish, and a storage warning can come at any time.
const refresh = () => trigger("input", { first: false });
addEventListener("seedui:finished", refresh);
setInterval(() => {
  // Gradio puts up an error for each event that fails. A lost connection shows in the save state already.
  if (!document.hidden && element.querySelector("[data-owner]")) api("health").then(refresh, () => {});
}, 10_000);
trigger("input", { first: true });
