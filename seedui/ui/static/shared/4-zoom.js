// Zoom and pan for the image in an `.s-stage`: wheel, pinch, drag, double click and [data-zoom] buttons.

class Zoom {
  static all = new WeakMap();

  static of(stage) {
    if (!Zoom.all.has(stage)) Zoom.all.set(stage, new Zoom(stage));
    return Zoom.all.get(stage);
  }

  constructor(stage) {
    Object.assign(this, { stage, scale: 1, x: 0, y: 0, pointers: new Map() });
  }

  get image() {
    return this.stage.querySelector("img");
  }

  reset() {
    this.set(1, 0, 0);
  }

  // The point under `at`, a position in the window, stays where it is.
  by(factor, at) {
    const box = this.stage.getBoundingClientRect();
    const [x, y] = at ? [at.clientX - box.x - box.width / 2, at.clientY - box.y - box.height / 2] : [0, 0];
    const scale = Math.min(8, Math.max(1, this.scale * factor));
    const change = scale / this.scale;
    this.set(scale, x - (x - this.x) * change, y - (y - this.y) * change);
  }

  pan(x, y) {
    this.set(this.scale, this.x + x, this.y + y);
  }

  set(scale, x, y) {
    const { image, stage } = this;
    const within = (offset, size, room) => {
      const most = Math.max(0, (size * scale - room) / 2);
      return Math.min(most, Math.max(-most, offset));
    };
    const zoomed = Boolean(image) && scale > 1;
    this.scale = scale;
    this.x = zoomed ? within(x, image.offsetWidth, stage.clientWidth) : 0;
    this.y = zoomed ? within(y, image.offsetHeight, stage.clientHeight) : 0;
    stage.classList.toggle("s-zoomed", zoomed);
    if (image) image.style.transform = zoomed ? `translate(${this.x}px, ${this.y}px) scale(${scale})` : "";
  }

  moved(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const other = [...this.pointers.values()].find((each) => each !== before);
    const share = other ? 0.5 : 1;
    this.pointers.set(event.pointerId, event);
    this.pan((event.clientX - before.clientX) * share, (event.clientY - before.clientY) * share);
    if (other) {
      const apart = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
      const middle = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
      this.by(apart(event) / apart(before), middle);
    }
  }

  // Whether the key was one of the zoom's.
  key(key) {
    const step = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[key];
    if (key === "+" || key === "=") this.by(1.5);
    else if (key === "-") this.by(1 / 1.5);
    else if (key === "0") this.reset();
    else if (step && this.scale > 1) this.pan(...step);
    else return false;
    return true;
  }
}

function onStage(type, act) {
  const listener = (event) => {
    const stage = event.target.closest?.(".s-stage");
    if (stage && !event.target.closest("button")) act(Zoom.of(stage), event);
  };
  document.addEventListener(type, listener, { passive: false });
}

onStage("wheel", (zoom, event) => {
  // Where the page scrolls, the plain wheel is for that.
  if (!event.ctrlKey && zoom.scale === 1 && document.documentElement.scrollHeight > innerHeight + 1) return;
  event.preventDefault();
  zoom.by(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
});
onStage("dblclick", (zoom, event) => (zoom.scale > 1 ? zoom.reset() : zoom.by(2.5, event)));
onStage("dragstart", (_, event) => event.preventDefault());
onStage("pointerdown", (zoom, event) => {
  zoom.stage.setPointerCapture(event.pointerId);
  zoom.pointers.set(event.pointerId, event);
});
onStage("pointermove", (zoom, event) => zoom.moved(event));
for (const type of ["pointerup", "pointercancel"]) onStage(type, (zoom, event) => zoom.pointers.delete(event.pointerId));
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("[data-zoom]");
  if (button) Zoom.of(button.closest(".s-viewer").querySelector(".s-stage")).key(button.dataset.zoom);
});
