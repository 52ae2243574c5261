"""Turns contact physics into the BioTac SP's raw counts. No slip label enters here."""
