// The controls that walk along the route.

const PLAY_MILLISECONDS = 150;
const MOST_PLAYED_STOPS = 300; // so that Play ends within a minute

const byId = id => document.getElementById(id);

// Name a place on the route, by the file's own axes and in its own order.
function describeStep(step) {
  const cell = picture.route[step].map(Math.round);
  const indices = picture.fileOrder.map(axis => `${picture.axes[axis].name} ${cell[axis]}`);
  return `${picture.stepName} ${step} of ${picture.route.length - 1}: ${indices.join(", ")}`;
}

function setUpPlayer(changed) {
  const slider = byId("slider");
  const last = picture.route.length - 1;
  let timer = null;

  function moveTo(step) {
    slider.value = step;
    byId("place").value = describeStep(slider.valueAsNumber);
    changed();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    byId("play").textContent = "Play";
  }

  function play() {
    if (slider.valueAsNumber === last) moveTo(0);
    byId("play").textContent = "Pause";
    timer = setInterval(() => {
      moveTo(slider.valueAsNumber + Math.ceil(last / MOST_PLAYED_STOPS));
      if (slider.valueAsNumber === last) pause();
    }, PLAY_MILLISECONDS);
  }

  function stepByHand(change) {
    pause();
    moveTo(slider.valueAsNumber + change);
  }

  if (last < 1) return;
  byId("player").hidden = false;
  slider.max = last;
  slider.oninput = () => stepByHand(0);
  byId("back").onclick = () => stepByHand(-1);
  byId("next").onclick = () => stepByHand(1);
  byId("play").onclick = () => (timer ? pause() : play());
  moveTo(0);
}
