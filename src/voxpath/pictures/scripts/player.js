// The controls that move the marker along the route.

const SPEEDS = [1, 2, 5, 10, 20, 50, 100, 200, 500]; // cells in a second
const EASY_SPEED = 5; // one that the eye can follow
const PLAY_SECONDS = 60; // at first, the speed is one that ends within this time
const LONGEST_FRAME = 250; // milliseconds; a page that was out of sight must not leap ahead

class Player {
  progress = 0;
  frame = null; // the request for the next, while it plays

  constructor(changed) {
    this.changed = changed;
    if (LAST_STEP < 1) return;
    const [slider, speed] = [byId("slider"), byId("speed")];
    byId("player").hidden = false;
    slider.max = LAST_STEP;
    slider.oninput = () => this.goToStep(slider.valueAsNumber);
    byId("back").onclick = () => this.goToStep(slider.valueAsNumber - 1);
    byId("next").onclick = () => this.goToStep(slider.valueAsNumber + 1);
    byId("play").onclick = () => (this.frame ? this.pause() : this.play());
    for (const cells of SPEEDS) {
      speed.add(new Option(`${cells} cell${cells > 1 ? "s" : ""}/s`, cells));
    }
    const least = Math.max(EASY_SPEED, ROUTE_CELLS / PLAY_SECONDS);
    speed.value = SPEEDS.find(cells => cells >= least) ?? SPEEDS.at(-1);
    speed.onchange = () => { this.isSpeedChosen = true; };
    if (route.profile) setUpChart(step => this.goToStep(step));
    addEventListener("resize", () => this.reserveRoom());
    this.reserveRoom();
    this.moveTo(0);
  }

  // The words keep room for more than their longest, or the picture would jump as they wrap.
  reserveRoom() {
    const place = byId("place");
    place.style.minHeight = "";
    place.value = `${describeStep(LAST_STEP)} 000000`;
    place.style.minHeight = `${place.clientHeight}px`;
    place.value = describeStep(stepAt(this.progress));
  }

  slowDown() {
    if (!this.isSpeedChosen) byId("speed").value = EASY_SPEED;
  }

  moveTo(progress) {
    const step = stepAt(progress);
    this.progress = progress;
    byId("slider").value = step;
    byId("place").value = byId("slider").ariaValueText = describeStep(step);
    this.changed();
  }

  goToStep(step) {
    this.pause();
    this.moveTo(route.stops[clamp(step, 0, LAST_STEP)]);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").textContent = "Play";
  }

  play() {
    const end = route.stops.at(-1);
    if (this.progress >= end) this.moveTo(0);
    byId("play").textContent = "Pause";
    let last = performance.now();
    const advance = now => {
      const seconds = clamp(now - last, 0, LONGEST_FRAME) / 1000;
      last = now;
      this.moveTo(advanced(this.progress, seconds * byId("speed").value));
      if (this.progress >= end) this.pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }
}
