"""Catalogues and rosters: tables about photos and people."""
