import { createLog } from '../../src/core/log.ts';
import { startMicrosoft, type MicrosoftOptions } from '../../src/simulator/microsoft.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { OneNoteReader } from '../../src/graph/onenote/reader.ts';
import { OneNoteWriter } from '../../src/graph/onenote/writer.ts';
import { SignIn } from '../../src/microsoft/sign-in.ts';
import { TestClock } from '../support/clock.ts';
import { temporaryLocalStore } from '../support/stores.ts';

export async function simulatedGraph(simulated: MicrosoftOptions, temporaryStore = temporaryLocalStore) {
  const clock = new TestClock();
  const microsoft = await startMicrosoft({ ...simulated, clock });
  const temporary = await temporaryStore();
  const shared = { store: temporary.store, clock, log: createLog({ write() {} }) };
  const {
    ONENOTE_CLIENT_ID: clientId,
    ONENOTE_AUTHORITY: authority,
    GRAPH_BASE_URL: baseUrl,
  } = microsoft.env;
  const tokens = new SignIn({ ...shared, clientId, authority, readOnly: false });
  await signInAsSimulatedUser(tokens, { teamNotebooks: simulated.kind !== 'personal' });
  const newGate = () => new Gate({ ...shared, baseUrl, tokens, perMinute: 120, perHour: 400 });
  const gate = newGate();
  return {
    microsoft,
    clock,
    gate,
    newGate,
    reader: new OneNoteReader(gate),
    writer: new OneNoteWriter(gate),
    async [Symbol.asyncDispose]() {
      await microsoft.close();
      await temporary[Symbol.asyncDispose]();
    },
  };
}
