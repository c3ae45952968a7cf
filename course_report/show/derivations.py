"""`show.Algebra`. The checker itself is the package `derive`."""

from ..derive import Algebra as Algebra
