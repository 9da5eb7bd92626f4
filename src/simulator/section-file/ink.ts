import type { Element } from 'domhandler';
import { getElementsByTagName, textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { float, guidBytes, join, u32, utf16, type Id } from './encoding.ts';
import { colour, data, fixed, integer, reference, references, TYPE, type Space } from './objects.ts';

const X = '598a6a8f-52c0-4ba0-93af-af357411a561';
const Y = 'b53f9f75-04e0-4498-a7ee-c30dbb5a9011';
const CHANNELS = join(
  [X, Y].map((guid) => [guidBytes(guid), u32(2 ** 31), u32(2 ** 31 - 1), u32(2), float(1000)]),
);
const US_ENGLISH = 1033;

/** The strokes of InkML in Graph's dialect, each in a container of its own, as recent apps store them. */
export function writeInk(space: Space, inkml: string): { containers: Id[]; strokes: Id[] } {
  const document = parseDocument(inkml, { xmlMode: true });
  const brushes = getElementsByTagName('inkml:brush', document);
  const pens = new Map(brushes.map((brush) => [`#${brush.attribs['xml:id']}`, writePen(space, brush)]));
  const strokes = getElementsByTagName('inkml:trace', document).map((trace) =>
    space.add(TYPE.stroke, {
      0x3409: reference(pens.get(trace.attribs.brushRef ?? '') ?? writePen(space)),
      0x340b: data(pathOf(textContent(trace))),
    }),
  );
  const containers = strokes.map((stroke) =>
    space.add(TYPE.inkContainer, {
      0x3415: reference(space.add(TYPE.inkData, { 0x3416: references([stroke]) })),
    }),
  );
  return { containers, strokes };
}

/** OneNote's reading of `strokes`, which are dealt out evenly among the words. `text` has a line for each line. */
export function writeRecognition(space: Space, text: string, strokes: Id[]): Id {
  const lines = text.split('\n').map((line) => line.match(/\S+/g) ?? []);
  const share = strokes.length / lines.flat().length;
  let written = 0;
  const word = (guess: string) => {
    const own = strokes.slice(Math.round(written * share), Math.round(++written * share));
    return space.add(TYPE.recognisedWord, {
      0x35da: data(utf16(`${guess}\0\0`)),
      0x35dc: integer(2, US_ENGLISH),
      0x35df: data(join(own.map(({ guid, n }) => [guidBytes(guid), u32(n)]))),
    });
  };
  const parent = (type: number, children: Id[]) => space.add(type, { 0x35d9: references(children) });
  const line = (words: string[]) =>
    parent(TYPE.recognisedLine, [parent(TYPE.recognisedBlock, words.map(word))]);
  return parent(TYPE.recognition, lines.map(line));
}

function writePen(space: Space, brush?: Element): Id {
  const properties = getElementsByTagName('inkml:brushProperty', brush?.children ?? []);
  const given = Object.fromEntries(properties.map(({ attribs }) => [attribs.name, attribs.value]));
  return space.add(TYPE.pen, {
    0x340a: data(CHANNELS),
    0x340c: fixed(float(Number(given.height ?? 50))),
    0x340d: fixed(float(Number(given.width ?? 50))),
    0x340f: colour(given.color),
    0x3412: integer(1, given.tip === 'rectangle' ? 1 : 0),
    0x3413: given.rasterOp === 'maskPen' ? integer(1, 9) : undefined,
    0x3414: integer(1, Math.min(255, Math.round(Number(given.transparency ?? 0) * 255))),
  });
}

/** All X, then all Y, each as the step from the one before. Both InkML and the file count in 1/100 mm. */
function pathOf(trace: string): Uint8Array {
  const points = trace.split(',').map((point) =>
    point
      .trim()
      .split(/\s+/)
      .map((value) => Math.round(Number(value))),
  );
  const steps = [0, 1].flatMap((channel) =>
    points.map((point, index) => (point[channel] ?? 0) - (points[index - 1]?.[channel] ?? 0)),
  );
  const bytes: number[] = [];
  for (const value of [steps.length, ...steps]) {
    // The lowest bit is the sign. Seven bits go in a byte, whose top bit says that more follow.
    let rest = Math.abs(value) * 2 + Number(value < 0);
    for (; rest > 127; rest >>>= 7) bytes.push((rest & 127) | 128);
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}
