import { Resvg } from '@resvg/resvg-js';
import { Pen, RED, YELLOW } from '../../simulator/handwriting/pen.ts';
import type { Resource } from '../../simulator/onenote/literal.ts';

function sketchBridge(pen: Pen, left: number, top: number): void {
  const draw = (path: string) => pen.sketch(path, left, top);
  draw('0,104 34,103 70,104! 73,130 72,160');
  draw('560,104 526,103 490,104! 487,130 488,160');
  draw('76,100 180,93 280,91 380,93 484,100 / 76,107 180,101 280,99 380,101 484,107');
  draw('277,91 279,46 280,4! 282,46 285,91');
  for (const reach of [70, 128, 186]) {
    const deck = 91 + (reach / 186) ** 2 * 7;
    draw(`280,${36 - reach / 7} ${280 - reach},${deck} / 281,${36 - reach / 7} ${281 + reach},${deck}`);
  }
  draw('264,101 265,115! 297,115! 298,101 / 270,116 267,162 / 292,116 295,162');
  for (const start of [84, 170, 306, 382]) {
    const waves = Array.from({ length: 8 }, (_, step) => `${start + step * 9.5},${step % 2 ? 147 : 152}`);
    draw(waves.join(' '));
  }
  draw('388,146 380,135! 444,134! 435,147 / 398,134 399,122! 416,122! 419,134');
}

/** A page of notes in two colours of pen, with a highlighter and a sketch. */
export function siteVisitInk(): string {
  const pen = new Pen(7);
  const red = { brush: RED, size: 11.5 };
  const end = pen.write('East pier, low tide', 56, 160, { size: 16 });
  pen.sketch(`0,0 ${(end - 52) / 2},-2 ${end - 52},1`, 52, 180);

  pen.write('- Bedrock at 12 m, deeper than we thought', 58, 226);
  const from = pen.write('- Terns nest here from ', 58, 270);
  const to = pen.write('April to July', from, 270);
  pen.sketch(`${from - 2},262 ${(from + to) / 2},261 ${to + 4},262`, 0, 0, YELLOW);
  pen.write('so no piling in spring!', 330, 310, red);
  pen.sketch('0,0 3,13 14,19 30,19 / 22,13 31,19! 22,25', 286, 285, RED);
  pen.write('- Ask Kenji about crane access', 58, 354);

  sketchBridge(pen, 62, 392);
  pen.write('swings open', 498, 402, red);
  pen.write('in 4 min', 538, 434, red);
  pen.sketch('0,0 -34,-6 -76,-2 -116,10 / -104,0 -117,10! -101,14', 486, 394, RED);
  pen.sketch('14,-17 -18,-15 -31,2 -16,17 16,17 31,1 18,-14 2,-19', 343, 500, RED);
  pen.write('pivot bearing', 126, 592, red);
  pen.sketch('0,0 18,-18 30,-44 44,-66 / 32,-62 45,-67! 45,-53', 276, 584, RED);
  return pen.inkml;
}

/** A whiteboard as a PNG. Its words are pen strokes, so it needs no font. */
export function whiteboardPicture(): Resource {
  const pen = new Pen(3);
  pen.write('Deck options', 30, 52, { size: 15 });
  const options = [
    ['Timber', 25],
    ['Painted steel', 60],
    ['Weathering steel', 120],
  ] as const;
  for (const [row, [name, years]] of options.entries()) {
    const baseline = 108 + row * 52;
    const length = years * 1.6;
    pen.write(name, 30, baseline, { size: 10.5 });
    pen.sketch(`0,0 ${length},0! ${length},22! 0,22! 0,0`, 230, baseline - 19);
    pen.write(`${years} years`, 244 + length, baseline, { brush: RED, size: 10.5 });
  }
  const lines = pen.strokes.map(
    ({ brush, points }) => `<polyline points="${points.join(' ')}" stroke="${brush.color}"/>`,
  );
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="570" height="250" fill="none" stroke-width="2.2"
    stroke-linecap="round" stroke-linejoin="round">${lines.join('')}</svg>`;
  const picture = new Resvg(svg, { background: '#F4F5F1', font: { loadSystemFonts: false } }).render();
  return { mimeType: 'image/png', bytes: picture.asPng() };
}
