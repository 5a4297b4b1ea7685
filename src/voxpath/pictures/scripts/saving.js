// Saving the view as a PNG that can stand alone: with its title, summary, notes and key.

const SAVED_SCALE = 2; // pixels in the file for each on the page
const SAVED_MARGIN = 12;
const LINE_PIXELS = 21;

function wrapped(pen, text, width) {
  const lines = [""];
  // A long name is broken too, since it may have no spaces.
  for (const word of text.match(/\S{1,24}\s*/gu) ?? []) {
    if (pen.measureText(lines.at(-1) + word.trim()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.filter(Boolean);
}

// `drawings` are canvases of the page, to go one below another. `key` lists names and colours.
function savePicture(drawings, notes, key) {
  const width = drawings[0].clientWidth;
  const height = drawings.reduce((sum, drawing) => sum + drawing.clientHeight, 0);
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const plain = "14px sans-serif";
  const paragraphs = [[picture.title, "bold 17px sans-serif"], [picture.summary, plain]];
  const lines = [...paragraphs, ...notes.map(note => [note, plain])].flatMap(([text, font]) => {
    pen.font = font;
    return wrapped(pen, text, width - 2 * SAVED_MARGIN).map(line => ({ line, font }));
  });
  const columns = Math.max(1, Math.floor(width / 190));
  const top = SAVED_MARGIN + lines.length * LINE_PIXELS;
  const keyHeight = Math.ceil(key.length / columns) * LINE_PIXELS + SAVED_MARGIN;
  canvas.width = width * SAVED_SCALE;
  canvas.height = (top + height + keyHeight) * SAVED_SCALE;
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SAVED_SCALE, SAVED_SCALE);

  Object.assign(pen, { fillStyle: "black", textBaseline: "top" });
  lines.forEach(({ line, font }, row) => {
    pen.font = font;
    pen.fillText(line, SAVED_MARGIN, SAVED_MARGIN + row * LINE_PIXELS);
  });
  pen.translate(0, top);
  for (const drawing of drawings) {
    pen.drawImage(drawing, 0, 0, drawing.clientWidth, drawing.clientHeight);
    pen.translate(0, drawing.clientHeight);
  }
  key.forEach(({ name, colour }, at) => {
    const x = SAVED_MARGIN + (at % columns) * width / columns;
    const y = 6 + Math.floor(at / columns) * LINE_PIXELS;
    pen.fillStyle = colour;
    pen.fillRect(x, y, 14, 14);
    pen.fillStyle = "black";
    pen.fillText(name, x + 20, y);
  });

  const link = document.createElement("a");
  link.download = `${picture.title.replace(/[^\p{L}\p{N}_-]+/gu, "-")}.png`;
  link.href = canvas.toDataURL();
  link.click();
}
