/** What a page draws besides letters: it can strike them, part them into cells or hide them. */
import type { Box } from '../../core/box.ts';
import type { Engine, PdfPage } from './engine.ts';
import { areaOf, boxAround, cornersOf, sharedArea, type Point } from './geometry.ts';

export type Color = [red: number, green: number, blue: number, alpha: number];

export interface Graphics {
  /** Thin lines, level or upright. */
  rules: Box[];
  /** Filled shapes, gradients and pictures in the order of drawing. Only a shape has a colour. */
  fills: { box: Box; color: Color | null; isPicture: boolean }[];
  /** By handle. `fillsBefore` counts the fills under it. `mayBeOff`: it is clipped, or in a layer that can be off. */
  texts: Map<number, { box: Box; fillsBefore: number; mayBeOff: boolean }>;
  pathSegments: number;
}

const OBJECT = { text: 1, path: 2, picture: 3, gradient: 4, group: 5 };
const SEGMENT = { line: 0, curve: 1, move: 2 };
const THICKEST_RULE = 2.5;
/** Past this a page is a map or a drawing, whose lines say nothing about its text. */
const MOST_SEGMENTS = 50_000;

type Transform = (point: Point) => Point;

export function readGraphics({ engine, handle }: PdfPage): Graphics {
  const { api } = engine;
  const graphics: Graphics = { rules: [], fills: [], texts: new Map(), pathSegments: 0 };
  const visit = (object: number, toPage: Transform, isInLayer: boolean) => {
    const type = api.FPDFPageObj_GetType(object);
    const inLayer = isInLayer || hasLayer(engine, object);
    if (type === OBJECT.group) {
      const inner = within(engine, object, toPage);
      const count = api.FPDFFormObj_CountObjects(object);
      for (let at = 0; at < count; at++) visit(api.FPDFFormObj_GetObject(object, at), inner, inLayer);
      return;
    }
    const [left = 0, bottom = 0, right = 0, top = 0] = engine.floats(4, (out) =>
      api.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12),
    );
    const box = boxAround(cornersOf({ left, top, right, bottom }).map(toPage));
    if (type === OBJECT.text) {
      const mayBeOff = inLayer || isClipped(engine, object, box, toPage);
      graphics.texts.set(object, { box, fillsBefore: graphics.fills.length, mayBeOff });
    } else if (type === OBJECT.path) {
      addPath(engine, object, within(engine, object, toPage), graphics);
    } else {
      graphics.fills.push({ box, color: null, isPicture: type === OBJECT.picture });
    }
  };
  const count = api.FPDFPage_CountObjects(handle);
  for (let at = 0; at < count; at++) visit(api.FPDFPage_GetObject(handle, at), ([x, y]) => [x, -y], false);
  return graphics;
}

export function colorOf(engine: Engine, object: number, paint: 'Fill' | 'Stroke'): Color {
  const get = engine.api[`FPDFPageObj_Get${paint}Color`];
  return engine.integers(4, (out) => get(object, out, out + 4, out + 8, out + 12)) as Color;
}

function within(engine: Engine, object: number, outer: Transform): Transform {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = engine.floats(6, (out) =>
    engine.api.FPDFPageObj_GetMatrix(object, out),
  );
  return ([x, y]) => outer([a * x + c * y + e, b * x + d * y + f]);
}

const pointOf = (engine: Engine, segment: number) =>
  engine.floats(2, (out) => engine.api.FPDFPathSegment_GetPoint(segment, out, out + 4)) as Point;

const thicknessOf = ({ left, top, right, bottom }: Box) => Math.min(right - left, bottom - top);
const shows = ([red, green, blue, alpha]: Color) => alpha > 0 && Math.min(red, green, blue) < 250;

function addPath(engine: Engine, path: number, toPage: Transform, graphics: Graphics): void {
  const { api } = engine;
  const count = api.FPDFPath_CountSegments(path);
  graphics.pathSegments += count;
  if (graphics.pathSegments > MOST_SEGMENTS) return;
  const [isFilled, isStroked] = engine.integers(2, (out) => api.FPDFPath_GetDrawMode(path, out, out + 4));
  const hasLines = isStroked && shows(colorOf(engine, path, 'Stroke'));
  const shapes: Point[][] = [];
  for (let at = 0; at < count; at++) {
    const segment = api.FPDFPath_GetPathSegment(path, at);
    const type = api.FPDFPathSegment_GetType(segment);
    const point = toPage(pointOf(engine, segment));
    if (type === SEGMENT.move || at === 0) shapes.push([]);
    const shape = shapes.at(-1)!;
    shape.push(point);
    if (!hasLines || type !== SEGMENT.line) continue;
    const line = boxAround(shape.slice(-2));
    if (thicknessOf(line) <= THICKEST_RULE) graphics.rules.push(line);
  }
  if (!isFilled) return;
  const color = colorOf(engine, path, 'Fill');
  for (const box of shapes.map(boxAround)) {
    if (thicknessOf(box) > THICKEST_RULE) graphics.fills.push({ box, color, isPicture: false });
    else if (shows(color)) graphics.rules.push(box);
  }
}

function hasLayer(engine: Engine, object: number): boolean {
  const { api } = engine;
  for (let at = api.FPDFPageObj_CountMarks(object) - 1; at >= 0; at--) {
    const mark = api.FPDFPageObj_GetMark(object, at);
    const name = engine.text(
      'utf16le',
      (buffer, bytes) =>
        engine.integers(1, (out) => api.FPDFPageObjMark_GetName(mark, buffer, bytes, out))[0]!,
    );
    if (name === 'OC') return true;
  }
  return false;
}

function isClipped(engine: Engine, object: number, box: Box, toPage: Transform): boolean {
  const { api } = engine;
  const clip = api.FPDFPageObj_GetClipPath(object);
  for (let path = api.FPDFClipPath_CountPaths(clip) - 1; path >= 0; path--) {
    const points = Array.from({ length: api.FPDFClipPath_CountPathSegments(clip, path) }, (_, at) =>
      toPage(pointOf(engine, api.FPDFClipPath_GetPathSegment(clip, path, at))),
    );
    if (sharedArea(boxAround(points), box) < 0.8 * areaOf(box)) return true;
  }
  return false;
}
