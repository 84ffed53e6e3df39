"""The settings of the recipe `chains`, which hold the paper's ablations."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from derender.lab.train.recipe import SeeingSettings


class ChainSettings(SeeingSettings):
    heads_rate: float = Field(default=1e-3, gt=0, le=1, description="The learning rate of the new parts.")
    spatial_width: int = Field(default=128, ge=1, le=4096, description="Of that part of an element's embedding.")
    visual_width: int = Field(default=256, ge=1, le=4096, description="Likewise.")
    semantic_width: int = Field(default=64, ge=1, le=4096, description="Likewise.")
    detector: Literal["reader", "labels"] = Field(default="reader", description="reader, or the set's own labels.")
    chains: int = Field(default=5, ge=1, le=64, description="That the teacher writes for each problem.")
    token_weight: float = Field(default=0.3, ge=0, description="Of the token loss.")
    step_weight: float = Field(default=0.5, ge=0, description="Of the step losses.")
    chain_weight: float = Field(default=0.2, ge=0, description="Of the loss on the answer.")
    element_tokens: Literal["all", "points", "none"] = Field(default="all", description="all, points or none.")
    grounding: bool = Field(default=True, description="Whether elements attend to the picture's patches.")
    distillation: bool = Field(default=True, description="Whether chains are learnt, or the answer alone.")
    consistency: bool = Field(default=True, description="Whether the grounding and coherence losses count.")
    step_level: bool = Field(default=True, description="Whether the logic and coherence losses count.")
    stages: bool = Field(default=True, description="Whether there are three stages, or only the last.")
    curriculum: bool = Field(default=True, description="Whether short chains come first.")
