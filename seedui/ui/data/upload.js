// The Data page's upload. Gradio's own control shows no progress for many files, and takes 1,000 at most.
const { el, identity, openDialog } = window.seedui;
const AT_ONCE = 200;

function send(files, progressed) {
  const body = new FormData();
  // Each file's own name goes with the event, as Gradio drops characters from it.
  for (const [index, file] of files.entries()) body.append("files", file, `file-${index}`);
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", new URL("gradio_api/upload", location.href));
    for (const [name, value] of Object.entries(identity.headers())) call.setRequestHeader(name, value);
    call.responseType = "json";
    call.upload.onprogress = ({ loaded }) => progressed(loaded);
    call.onload = () => (call.status === 200 ? resolve(call.response) : reject(new Error(call.response?.detail ?? `The server answered ${call.status}.`)));
    call.onerror = () => reject(new Error("The files could not be sent. Check the connection, and if you dropped a folder, zip it first."));
    call.send(body);
  });
}

const sizeOf = (files) => files.reduce((sum, file) => sum + file.size, 0);

async function upload(files, { largest, largestText }, bar) {
  if (sizeOf(files) > Number(largest)) throw new Error(`The upload is over the limit of ${largestText}. Make it smaller, or put it on the Hub.`);
  Object.assign(bar, { max: sizeOf(files) || 1, value: 0, hidden: false });
  const paths = [];
  for (let start = 0; start < files.length; start += AT_ONCE) {
    const before = sizeOf(files.slice(0, start));
    paths.push(...(await send(files.slice(start, start + AT_ONCE), (loaded) => (bar.value = before + loaded))));
  }
  trigger("submit", { files: files.map((file, index) => [file.name, paths[index]]) });
}

element.addEventListener("change", async ({ target }) => {
  if (target.type !== "file" || !target.files.length) return;
  const bar = element.querySelector("progress");
  try {
    await upload([...target.files], target.dataset, bar);
  } catch (error) {
    openDialog("Nothing was uploaded", el("p", { class: "s-text" }, error.message));
  }
  bar.hidden = true;
  target.value = "";
});
