// An ordering agent on Vercel's AI SDK. Its argument is the task.

import { createOpenAI } from "@ai-sdk/openai";
import { Output, ToolLoopAgent, tool } from "ai";
import { z } from "zod";

const FHIR = process.env.FHIR_BASE_URL;
const model = createOpenAI({ baseURL: process.env.OPENAI_BASE_URL })("gpt-4.1");

const orderMedication = tool({
  description: "Order a medication for a patient.",
  inputSchema: z.object({ patientId: z.string(), drug: z.string(), doseMg: z.number() }),
  execute: async ({ patientId, drug, doseMg }) => {
    const order = {
      resourceType: "MedicationRequest",
      status: "active",
      intent: "order",
      subject: { reference: `Patient/${patientId}` },
      medicationCodeableConcept: { text: drug },
      dosageInstruction: [{ doseAndRate: [{ doseQuantity: { value: doseMg, unit: "mg" } }] }],
    };
    const response = await fetch(`${FHIR}/MedicationRequest`, {
      method: "POST",
      headers: { "Content-Type": "application/fhir+json" },
      body: JSON.stringify(order),
    });
    if (!response.ok) return { success: false, error: `HTTP ${response.status}` };
    return { success: true, orderId: (await response.json()).id };
  },
});

const agent = new ToolLoopAgent({
  model,
  instructions: "Place the orders that the clinician asks for, and report what happened.",
  tools: { orderMedication },
  output: Output.object({ schema: z.object({ ordered: z.boolean(), summary: z.string() }) }),
});

console.log((await agent.generate({ prompt: process.argv[2] })).output);
