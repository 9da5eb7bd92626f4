import { Resvg } from '@resvg/resvg-js';
import { boxAt } from '../../core/box.ts';
import { textPiece } from '../../compose/layout/pieces.ts';
import { BODY, type Style } from '../../compose/layout/style.ts';
import { moved, type Shape } from '../../compose/shapes.ts';
import { layersOf } from '../../compose/svg.ts';
import { DAY } from '../../core/clock.ts';
import { svgDocument } from '../../ink/svg.ts';
import { Pen, RED, YELLOW } from '../../simulator/handwriting/pen.ts';
import type { PageLiteral, Resource } from '../../simulator/onenote/literal.ts';

const SLIDE = { width: 520, height: 292 };
const CALM_DAYS = { May: 17, Jun: 22, Jul: 24, Aug: 23, Sep: 19, Oct: 8, Nov: 5 };

/** Typed notes and a supplier's slide, marked up with a pen. */
export const liftingPlan = (): PageLiteral => ({
  title: 'Lifting plan',
  age: 4 * DAY,
  body: `
    <div style="position:absolute;left:48px;top:120px;width:520px">
      <h2>What Nordverk proposes</h2>
      <ul>
        <li>Lift the deck in one piece, in October</li>
        <li>Close the channel for <b>three days</b></li>
        <li>Use a single 400 t crane on the east pier</li>
      </ul>
      <p data-tag="to-do">Warn the ferry company</p>
    </div>
    <img style="position:absolute;left:48px;top:250px" src="name:slide" width="${SLIDE.width}" height="${SLIDE.height}"
      alt="Days calm enough to lift" />`,
  resources: { slide: slide() },
  inkml: marks(),
});

function marks(): string {
  const pen = new Pen(11);
  const red = { brush: RED, size: 10 };
  pen.sketch('0,2 27,0 54,-1', 251, 153, RED);
  pen.write('September', 326, 150, red);
  pen.sketch('0,0 33,-1 68,0', 212, 171, YELLOW);
  pen.write('can we do it in two?', 420, 190, { size: 10 });
  pen.sketch('0,0 -50,-9 -122,-12 / -112,-18 -123,-12! -112,-5', 412, 184);

  pen.sketch('22,-92 -14,-96 -33,-50 -34,40 -18,92 16,94 33,44 33,-48 12,-100', 376, 446, RED);
  pen.write('twice the chance', 584, 350, red);
  pen.write('of October', 596, 380, red);
  pen.sketch('0,0 -60,-4 -112,6 -160,30 / -151,18 -161,31! -145,31', 574, 344, RED);
  pen.write('terns have', 590, 458, { size: 10 });
  pen.write('left by then', 594, 488, { size: 10 });
  return pen.inkml;
}

/** A bar chart, set in the fonts that typed text is drawn with. */
function slide(): Resource {
  const text = (words: string, x: number, baseline: number, style: Partial<Style>): Shape[] => {
    const { width, shapes } = textPiece(words, { ...BODY, color: '#33404d', ...style });
    return shapes.map((shape) => moved(shape, x - width * (style.align ?? 0), baseline));
  };
  const shapes: Shape[] = [
    { kind: 'fill', ...boxAt(0, 0, SLIDE.width, SLIDE.height), color: '#eef2f6' },
    { kind: 'fill', ...boxAt(0, 0, SLIDE.width, 52), color: '#1f3a56' },
    ...text('Days calm enough to lift', 24, 35, { size: 24, bold: true, color: '#ffffff' }),
    ...text('NORDVERK', 496, 32, { size: 13, color: '#a9c4de', align: 1 }),
    ...Object.entries(CALM_DAYS).flatMap(([month, days], at): Shape[] => {
      const [middle, height] = [56 + 68 * at, 6.6 * days];
      return [
        { kind: 'fill', ...boxAt(middle - 20, 254 - height, 40, height), color: '#6fa3d2' },
        ...text(`${days}`, middle, 248 - height, { bold: true, align: 0.5 }),
        ...text(month, middle, 274, { align: 0.5 }),
      ];
    }),
  ];
  const frame = { ...boxAt(0, 0, SLIDE.width, SLIDE.height), scale: 2, continuesRow: false };
  const { tints, writing } = layersOf(
    { frame, shapes, strokes: [], estimated: false },
    new Float64Array(),
    () => false,
  );
  const picture = new Resvg(svgDocument(frame, tints + writing), {
    font: { loadSystemFonts: false },
  }).render();
  return { mimeType: 'image/png', bytes: picture.asPng() };
}
