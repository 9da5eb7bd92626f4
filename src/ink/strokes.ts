import { emptyBox, grow, heightOf, include, widthOf, type Box } from '../core/box.ts';
import type { Brush } from './brush.ts';
import type { Axis } from './format.ts';
import { readTraces, type Trace } from './traces.ts';
import { PIXELS_PER_HIMETRIC } from './units.ts';
import { mostPoints, scanValues } from './values.ts';

export interface Stroke {
  brush: Brush;
  /** Its stretch of `Ink.points`. */
  start: number;
  end: number;
}

export interface PlacedStroke extends Stroke {
  /** All that it paints, the brush's width included. */
  box: Box;
}

export interface Ink {
  /** x, y, x, y in page pixels. Shared memory, so that it crosses threads without a copy. */
  points: Float64Array;
  strokes: PlacedStroke[];
  /** Traces that were read in part or not at all. */
  damagedTraces: number;
  /** False if the XML is broken, so that an unknown number of traces is missing. */
  whole: boolean;
}

type ScannedTrace = Pick<Trace, 'format'> & Stroke;

/** The height in page pixels that the taller strokes are given when nothing says how large they are. */
const LEGIBLE_HEIGHT = 22;
/** A broad pen needs taller letters, or it fills their loops. */
const LEGIBLE_PEN_WIDTHS = 14;
/** The height of a screen: no hand writes like that. */
const IMPLAUSIBLE_HEIGHT = 1000;
/** 26 km. Ink further out is damage, and too far for the renderer's arithmetic. */
const MAX_PIXELS = 1e8;

export function readInk(inkml: string): Ink {
  const { traces, whole } = readTraces(inkml);
  const capacity = traces.reduce((sum, trace) => sum + 2 * mostPoints(trace.values), 0);
  const points = new Float64Array(new SharedArrayBuffer(capacity * Float64Array.BYTES_PER_ELEMENT));
  const damaged = new Set<object>();

  let start = 0;
  const scanned = traces.map(({ values, format, brush }) => {
    const scan = scanValues(values, format, points, start);
    const trace = { format, brush, start, end: scan.end };
    if (scan.damaged) damaged.add(trace);
    start = scan.end;
    return trace;
  });
  const drawn = scanned.filter((trace) => trace.end > trace.start);

  const pixelsPerValue = scaleFinder(drawn, points);
  const strokes: PlacedStroke[] = [];
  for (const trace of drawn) {
    const stroke = place(trace, pixelsPerValue(trace.format.x), pixelsPerValue(trace.format.y), points);
    if (stroke.end < trace.end) damaged.add(trace);
    if (stroke.end > stroke.start) strokes.push(stroke);
  }
  return { points, strokes, damagedTraces: damaged.size, whole };
}

/**
 * Himetric, which is what OneNote writes, is taken at its word. Other units can describe the digitizer instead of
 * the values (PowerPoint 2010 claims letters half a metre tall), and such ink is scaled like ink without units.
 */
function scaleFinder(traces: ScannedTrace[], points: Float64Array): (axis: Axis) => number {
  const isHimetric = (axis: Axis) => Math.abs((axis.pixelsPerValue ?? 0) / PIXELS_PER_HIMETRIC - 1) < 1e-6;
  const inOtherUnits = traces.filter(({ format }) => !isHimetric(format.y));
  const height = typicalHeight(inOtherUnits, points);
  const penWidth = upperQuartile(inOtherUnits.map(({ brush }) => (brush.highlighter ? 0 : brush.width)));
  const legibleHeight = Math.max(LEGIBLE_HEIGHT, LEGIBLE_PEN_WIDTHS * penWidth);
  return (axis) => {
    const { pixelsPerValue, direction } = axis;
    if (pixelsPerValue && (isHimetric(axis) || pixelsPerValue * height < IMPLAUSIBLE_HEIGHT)) {
      return direction * pixelsPerValue;
    }
    return direction * (height > 0 ? legibleHeight / height : 1);
  };
}

/** A typical size that neither dots and dashes nor a few large shapes can distort. */
const upperQuartile = (sizes: number[]): number =>
  sizes.sort((a, b) => a - b)[Math.floor((sizes.length - 1) * 0.75)] ?? 0;

/** Of the taller strokes. If all are flat, it is estimated from their widths. */
function typicalHeight(traces: ScannedTrace[], points: Float64Array): number {
  const boxes = traces.map(({ start, end }) => {
    const box = emptyBox();
    for (let at = start; at < end; at += 2) include(box, points[at]!, points[at + 1]!);
    return box;
  });
  return Math.max(upperQuartile(boxes.map(heightOf)), upperQuartile(boxes.map(widthOf)) / 12);
}

/** Turns the trace's points into page pixels, in place. */
function place(trace: ScannedTrace, xScale: number, yScale: number, points: Float64Array): PlacedStroke {
  const { brush, start } = trace;
  const box = emptyBox();
  let end = start;
  for (; end < trace.end; end += 2) {
    const x = (points[end]! *= xScale);
    const y = (points[end + 1]! *= yScale);
    if (!(Math.abs(x) < MAX_PIXELS && Math.abs(y) < MAX_PIXELS)) break;
    include(box, x, y);
  }
  return { brush, start, end, box: grow(box, brush.width / 2) };
}
