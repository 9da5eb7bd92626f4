import type { Box } from '../../core/box.ts';
import { counted } from '../../core/notes.ts';
import { PIXELS_PER_HIMETRIC } from '../../ink/units.ts';
import { damaged } from '../failures.ts';
import { Property } from '../schema.ts';
import type { Id } from '../store/ids.ts';
import type { Node, Space } from '../store/space.ts';
import { pixelsOf } from '../store/values.ts';
import { toInkml, type Trace } from './inkml.ts';
import { boxOf, penFrom, pointsOf, type Pen } from './strokes.ts';

export interface Stroke extends Trace {
  id: Id;
}

const MAX_NESTING = 32;
/** What a stroke is counted as, in bytes, beside its path. */
const STROKE_COST = 100;

/** Gathers the strokes of one page. */
export class Ink {
  readonly #space: Space;
  readonly #pens = new Map<Node | undefined, Pen>();
  readonly #strokes: Stroke[] = [];
  #byId: Map<Id, Stroke> | undefined;
  #damaged = 0;

  constructor(space: Space) {
    this.#space = space;
  }

  get warnings(): string[] {
    return this.#damaged > 0 ? [`The file's data for ${counted(this.#damaged, 'stroke')} is damaged.`] : [];
  }

  /** Adds a drawing, where its own offsets put it. */
  addContainer(container: Node, depth = 0): Stroke[] {
    if (depth > MAX_NESTING) throw damaged('a drawing holds itself');
    const { properties } = container;
    const data = this.#space.child(container, Property.inkData);
    const strokes = [
      ...this.addData(data, properties.float(Property.scaleX), properties.float(Property.scaleY)),
      ...this.#space
        .children(container, Property.content)
        .flatMap((inner) => this.addContainer(inner, depth + 1)),
    ];
    move(strokes, pixelsOf(container, Property.left) ?? 0, pixelsOf(container, Property.top) ?? 0);
    return strokes;
  }

  addData(data: Node | undefined, scaleX = 1, scaleY = 1): Stroke[] {
    const strokes: Stroke[] = [];
    for (const node of this.#space.children(data, Property.strokes)) {
      const path = node.properties.data(Property.path);
      if (!path?.left) continue;
      this.#space.source.budget.spend(STROKE_COST + 4 * path.left);
      const pen = this.#pen(this.#space.child(node, Property.pen));
      const points = pointsOf(path, pen, scaleX || 1, scaleY || 1);
      if (!points) this.#damaged++;
      else if (points.length > 0) strokes.push({ id: node.id, pen, points });
    }
    for (const stroke of strokes) this.#strokes.push(stroke);
    return strokes;
  }

  /** Where a stroke lies. Ask only once all are added and moved. */
  boxOf(id: Id): Box | undefined {
    this.#byId ??= new Map(this.#strokes.map((stroke) => [stroke.id, stroke]));
    const stroke = this.#byId.get(id);
    this.#space.source.budget.spend(stroke?.points.length ?? 0);
    return stroke && boxOf(stroke.points);
  }

  inkml(): string | null {
    return this.#strokes.length > 0 ? toInkml(this.#strokes) : null;
  }

  #pen(node: Node | undefined): Pen {
    if (!this.#pens.has(node)) this.#pens.set(node, penFrom(node));
    return this.#pens.get(node)!;
  }
}

/** By so many pixels. */
export function move(strokes: Stroke[], right: number, down: number): void {
  const x = Math.round(right / PIXELS_PER_HIMETRIC);
  const y = Math.round(down / PIXELS_PER_HIMETRIC);
  if (x === 0 && y === 0) return;
  for (const { points } of strokes) {
    for (let at = 0; at < points.length; at += 2) {
      points[at] = (points[at]! + x) | 0;
      points[at + 1] = (points[at + 1]! + y) | 0;
    }
  }
}
