import { DAY, HOUR } from '../core/clock.ts';
import type { AccountLiteral, PageLiteral } from '../simulator/onenote/literal.ts';
import { siteVisitInk, whiteboardPicture } from './sample/drawings.ts';
import { liftingPlan } from './sample/lifting-plan.ts';
import { excelFile } from '../simulator/sharepoint/office-files.ts';

const XLSX = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

const kickoff: PageLiteral = {
  title: 'Kickoff',
  age: 9 * DAY,
  body: `
    <p>With Inês, Kenji and Sam. We are building a <b>140 m swing bridge</b> from the ferry terminal to the old town.</p>
    <h2>Decisions</h2>
    <ul>
      <li>One pivot pier in mid-channel
        <ul><li>leaves two lanes for the fishing boats</li><li>needs a single bearing</li></ul>
      </li>
      <li>The deck must open in <span style="background-color:yellow">under four minutes</span></li>
    </ul>
    <h2>Milestones</h2>
    <table border="1">
      <tr><td><b>Milestone</b></td><td><b>Owner</b></td><td><b>Due</b></td></tr>
      <tr><td>Seabed survey</td><td>Kenji</td><td>February</td></tr>
      <tr><td>Planning consent</td><td>Inês</td><td>May</td></tr>
      <tr><td>Deck lifted into place</td><td>Sam</td><td>October</td></tr>
    </table>
    <h2>Actions</h2>
    <p data-tag="to-do:completed">Book the survey barge</p>
    <p data-tag="to-do">Send the drawings to the harbour master</p>
    <p data-tag="to-do, important">Order the swing bearing</p>`,
};

const designReview = (): PageLiteral => ({
  title: 'Design review',
  age: 2 * DAY,
  body: `
    <p>We compared three decks on the whiteboard and chose <b>weathering steel</b>, which never needs painting.</p>
    <img src="name:whiteboard" width="570" height="250"
      alt="Deck options&#10;Timber 25 years&#10;Painted steel 60 years&#10;Weathering steel 120 years" />
    <p>The council will recieve the <i>final</i> estimate on Friday.</p>
    <object data="name:quotes" data-attachment="Deck quotes.xlsx" />
    <p data-tag="question">Does rust run-off stain the quay?</p>
    <p data-tag="to-do">Ask Nordverk for a sample panel</p>`,
  resources: {
    whiteboard: whiteboardPicture(),
    quotes: {
      mimeType: XLSX,
      bytes: excelFile({
        Quotes: [
          ['Deck', 'Supplier', 'Price', 'Weeks to deliver'],
          ['Timber', 'Alder & Sons', 840_000, 14],
          ['Painted steel', 'Nordverk', 1_190_000, 20],
          ['Weathering steel', 'Nordverk', 1_260_000, 22],
        ],
      }),
    },
  },
});

const footfall: PageLiteral = {
  title: 'Will it wobble?',
  age: 5 * DAY,
  body: `
    <p>People walk at about 2 Hz, so the deck's first natural frequency should stay above 3 Hz.</p>
    <math display="block" xmlns="http://www.w3.org/1998/Math/MathML">
      <mi>f</mi><mo>=</mo>
      <mfrac><mi>π</mi><mrow><mn>2</mn><msup><mi>L</mi><mn>2</mn></msup></mrow></mfrac>
      <msqrt><mfrac><mrow><mi>E</mi><mi>I</mi></mrow><mi>m</mi></mfrac></msqrt>
    </math>
    <p>For the longest stretch between two stays:</p>
    <pre>from math import pi, sqrt

def frequency(span, stiffness, mass):
    return pi / (2 * span**2) * sqrt(stiffness / mass)

print(frequency(24, 2.9e9, 1800))  # 3.46</pre>
    <p data-tag="important">3.46 Hz is enough, but leave room for a <a href="https://en.wikipedia.org/wiki/Tuned_mass_damper">tuned mass damper</a>.</p>`,
};

const siteVisit = (): PageLiteral => ({
  title: 'Site visit',
  age: 3 * HOUR,
  body: '<div style="position:absolute;left:48px;top:90px"><p>Walked the east pier with Kenji.</p></div>',
  inkml: siteVisitInk(),
  recognisedWords:
    'East pier, low tide\nBedrock at 12 m, deeper than we thought\nAsk Kenji about crane access',
});

const soup: PageLiteral = {
  title: 'Fisherman’s soup',
  age: 40 * DAY,
  body: `
    <div style="position:absolute;left:48px;top:120px;width:200px">
      <h3>For four</h3>
      <ul><li>600 g white fish</li><li>2 leeks</li><li>A pinch of saffron</li><li>Crème fraîche</li></ul>
    </div>
    <div style="position:absolute;left:290px;top:120px;width:380px">
      <h3>Method</h3>
      <ol>
        <li>Soften the leeks in butter.</li>
        <li>Add a litre of stock and the saffron, and simmer for ten minutes.</li>
        <li>Poach the fish in it for four minutes, <i>off the boil</i>.</li>
      </ol>
    </div>`,
};

const porto: PageLiteral = {
  title: 'Porto in May',
  age: 12 * DAY,
  body: `
    <p>Six bridges in three days, beginning with the Ponte Maria Pia.</p>
    <p data-tag="to-do:completed">Book the train</p>
    <p data-tag="to-do">Renew passport</p>`,
};

const safety: PageLiteral = {
  title: 'Safety briefing',
  age: 6 * DAY,
  body: `
    <p data-tag="critical">Life jackets on the pier at all times.</p>
    <p>The muster point is the ferry ticket office. No lifting in winds above 10 m/s.</p>
    <p data-tag="to-do">Test the rescue boat's radio</p>`,
};

/** The demo's notebooks: those of an engineer at work on a footbridge. All invented. */
export function sampleAccount(): AccountLiteral {
  return {
    'Work/Footbridge/Meetings': [kickoff, designReview()],
    'Work/Footbridge/Calculations': [footfall, liftingPlan()],
    'Work/Field notes': [siteVisit()],
    'Home/Recipes': [soup],
    'Home/Travel': [porto],
    'site:Footbridge/Footbridge Notebook/Site meetings': [safety],
  };
}
